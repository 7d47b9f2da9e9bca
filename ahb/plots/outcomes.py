"""Every outcome's effect in one forest plot."""

from collections.abc import Collection, Sequence

import numpy as np
import plotly.graph_objects as go

from ahb.plots.forests import ZERO_LINE, intervals
from ahb.plots.rows import row_figure, short
from ahb.plots.theme import ACCENT, INK, MUTED, PAPER, escape
from ahb.wording.outcomes import OutcomeLine

_TITLE = "Effect in standard deviations of each outcome, with 95% interval"
_ROW_HEIGHT = 40


def outcomes_plot(lines: Sequence[OutcomeLine], withheld: Collection[int] = ()) -> go.Figure:
    """On a common scale, with each effect in its own units at the right.

    The lines at the places `withheld` keep only that text.
    """
    figure = row_figure((short(line.label) for line in lines), _TITLE, **ZERO_LINE)
    for place, line in enumerate(lines):
        if place in withheld:
            note = {"text": "<i>Too few units to plot</i>", "font": {"color": MUTED}}
            figure.add_annotation(
                note, xref="paper", x=0.5, y=place, bgcolor=PAPER, showarrow=False
            )
            continue
        ends = np.array([[line.effect.estimate, line.effect.low, line.effect.high]]) / line.spread
        text = f"{line.effect_text} ({line.interval_text}), or {ends[0, 0]:.2f} standard deviations"
        style = (ACCENT, "square") if line.is_headline else (MUTED, "circle")
        figure.add_trace(intervals(ends, [place], [text], *style))
    # Plotly draws an axis only if a trace uses it.
    figure.add_scatter(x=[0], y=[0], yaxis="y2", opacity=0, hoverinfo="skip", showlegend=False)
    own_units = [
        f"<b>{escape(line.effect_text)}</b> ({escape(line.interval_text)})" for line in lines
    ]
    figure.update_layout(yaxis={"showgrid": False, "tickfont": {"color": INK}})
    right = {"ticktext": own_units, "side": "right", "overlaying": "y"}
    return figure.update_layout(
        yaxis2=figure.layout.yaxis.to_plotly_json() | right,
        height=80 + _ROW_HEIGHT * len(lines),
        margin={"t": 24},
    )
