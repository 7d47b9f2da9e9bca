"""Steps 1 and 2: the unseen outcomes, and the twins that stand in for one."""

import numpy as np
import plotly.graph_objects as go

from ahb.lessons.confounding import Confounded, Twins
from ahb.plots.lessons.canvas import (
    Options,
    arm_keys,
    axis,
    canvas,
    choice,
    key,
    note,
    points,
    show,
    star,
    zero_to_one_axis,
)
from ahb.plots.theme import ACCENT, CONTROL, INK, MUTED, TREATED, WARNING
from ahb.plots.traces import curve, segments

_SHOWN_BOTH_WAYS = 12
_SECOND: Options = {"xaxis": "x2", "yaxis": "y2"}


def confounding_plot(study: Confounded, every_strength: list[Confounded]) -> go.Figure:
    table, t = study.table, study.table["t"].to_numpy() == 1
    seen, unseen = table[["x1", "y"]].to_numpy(), table[["x1", "unseen"]].to_numpy()
    both = np.append(seen[:, 1], unseen[:, 1])
    few = np.zeros(len(table), bool)
    few[np.argsort(seen[:, 0])[np.linspace(8, len(t) - 9, _SHOWN_BOTH_WAYS).astype(int)]] = True
    strengths = [each.strength for each in every_strength]
    naive, att = [each.naive for each in every_strength], [each.att for each in every_strength]
    here: Options = {"mode": "lines+markers", "marker": {"size": 15, "color": [INK, WARNING]}}
    figure = canvas(
        xaxis=zero_to_one_axis("Covariate x1", domain=(0, 0.6)),
        yaxis=axis("Outcome", range=(both.min() - 0.5, both.max() + 0.5)),
        xaxis2=axis("Confounding", domain=(0.7, 1), anchor="y2", range=(-0.2, 3.2), dtick=1),
        yaxis2=axis("Effect", anchor="x2", range=(0, 1.15 * max(naive))),
        annotations=[
            note("<b>Naive difference</b>", 3, max(naive), WARNING, xanchor="right", yshift=22),
            note("<b>Truth</b>", 3, min(att), xanchor="right", yshift=-14),
        ],
    ).update_annotations(xref="x2", yref="y2")
    return figure.add_traces(
        [
            *arm_keys(),
            key("Never seen", "circle-open", INK),
            *(points(seen[~few & (t == arm)], arm, 8, 0.4) for arm in (False, True)),
            segments(seen[few], unseen[few], INK, 1.5, "dot"),
            *(points(seen[few & (t == arm)], arm, 14) for arm in (False, True)),
            *(points(unseen[few & (t != arm)], arm, 14, hollow=True) for arm in (False, True)),
            curve(strengths, att, INK, 3, "dash", **_SECOND),
            curve(strengths, naive, WARNING, **_SECOND),
            curve([study.strength] * 2, [study.att, study.naive], MUTED, **here, **_SECOND),
        ]
    )


def twins_plot(match: Twins) -> go.Figure:
    table, unit, twins = match.study.table, match.unit, match.twins
    xy, t, y = table[["x1", "x2"]].to_numpy(), table["t"].to_numpy() == 1, table["y"].to_numpy()
    labels, mean = table.index.to_numpy(), match.twins_mean
    spread_out = np.column_stack([np.linspace(-0.3, 0.3, len(twins) + 2)[1:-1], y[np.sort(twins)]])
    second = {"xref": "x2", "yref": "y2"}
    arrow: Options = {"ax": 1, "ay": mean, "axref": "x2", "ayref": "y2", "arrowcolor": ACCENT}
    ticks: Options = {"tickvals": [0, 1], "ticktext": ["Twins", f"Unit {unit}"], "showgrid": False}
    figure = canvas(
        meta=choice(unit, labels[t]),
        xaxis=zero_to_one_axis("Covariate x1", domain=(0, 0.58)),
        yaxis=zero_to_one_axis("Covariate x2"),
        xaxis2=axis(domain=(0.69, 1), anchor="y2", range=(-0.5, 1.9), **ticks),
        yaxis2=axis("Outcome", anchor="x2", range=(y.min() - 0.5, y.max() + 0.5)),
        annotations=[
            note("", 1, match.outcome, **arrow, **second, bgcolor=None, standoff=10)
            | {"showarrow": True, "arrowhead": 2, "arrowwidth": 3},
            note(f"<b>{show(match.difference, signed=True)}</b>", 1, 0, ACCENT, **second)
            | {"y": (mean + match.outcome) / 2, "xanchor": "left", "xshift": 12},
        ],
    )
    return figure.add_traces(
        [
            *arm_keys(),
            *(points(xy[t == arm], arm, 9, 0.35, labels=labels[t == arm]) for arm in (False, True)),
            segments(np.tile(xy[unit], (len(twins), 1)), xy[twins], MUTED, 1),
            points(xy[twins], False, 12),
            star(xy[unit], 18, name=f"Unit {unit}"),
            points(spread_out, False, 11, 0.7, **_SECOND),
            curve([-0.4, 1.2], [mean] * 2, CONTROL, name="Twins’ mean", **_SECOND),
            curve([0.8, 1.2], [match.outcome] * 2, TREATED, **_SECOND),
            star((1, match.outcome), **_SECOND),
        ]
    )
