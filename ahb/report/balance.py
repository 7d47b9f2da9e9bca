"""The report's Love plots, which say no more than its Table 1."""

from collections.abc import Sequence

import plotly.graph_objects as go

from ahb.diagnostics.balance import balance
from ahb.diagnostics.characteristics import Line
from ahb.fit.fit import Fit
from ahb.plots.balance import love_plot, love_plot_pages
from ahb.report.withholding import shown_terms


def love_plots(fit: Fit, lines: Sequence[Line]) -> tuple[go.Figure, list[go.Figure]]:
    """The most telling terms; then every term, a page at a time, if that left any out.

    An exact SMD would give small counts away. So levels are pooled, the terms whose counts are
    withheld are left out, and the rest are rounded as in the table.
    """
    table = balance(fit, shown_terms(fit, lines)).round(2)
    telling = love_plot(table, fit=fit)
    has_all = len(telling.data[0].customdata) == len(table)
    return telling, [] if has_all else love_plot_pages(table, fit)
