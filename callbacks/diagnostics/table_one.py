"""Table 1 on the Diagnostics tab."""

from typing import Any

from dash import Input, no_update

from ahb.fit.fit import Fit
from ahb.runs.run import Run
from callbacks.access import fills
from layouts.diagnostics.table_one import table_one_view


@fills(
    "table-one-holder",
    Input("table-one-fold", "n_clicks"),
    Input("table-one-summary", "value"),
    Input("table-one-page", "value"),
)
def show_table_one(run: Run, fit: Fit, clicks: int | None, summary: str, page: int) -> Any:
    """When it is first unfolded: its many cells would slow the page's opening."""
    return table_one_view(fit, summary, page) if clicks else no_update
