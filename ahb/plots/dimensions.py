"""A box in all dimensions: for each covariate, the data, the box's stretch of it, and the unit."""

import numpy as np
import plotly.graph_objects as go

from ahb.diagnostics.landmarks import most_constrained
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch
from ahb.plots import theme
from ahb.plots.axis import covariate_axis
from ahb.plots.selection import Selection
from ahb.plots.strips import Outline, corners, scaled, skyline, unit_strip
from ahb.plots.traces import Trace, curve, dots, lettering
from ahb.wording.rule import unit_box

MOST_COVARIATES = 60
_ROW_PIXELS = 66
_BAR_HEIGHT = 0.32


def shown_covariates(fit: Fit) -> tuple[str, ...]:
    """In one order for all units, so that the eye can compare them."""
    return most_constrained(fit)[:MOST_COVARIATES]


def dimensions(fit: Fit, match: UnitMatch | None = None, selection: Selection = ()) -> go.Figure:
    names = shown_covariates(fit)
    ends: list[tuple[float, float, str, str]] = []
    for line, name in enumerate(names):
        ends += [(x, line + 0.19, text, side) for x, text, side in _end_labels(fit, name)]
    x, y, text, side = zip(*ends, strict=True)
    labels = lettering(x, y, text, side, size=11, color=theme.MUTED)
    bars = [_filled(_skylines(fit, ()), "All units", theme.FAINT, 0) | {"showlegend": False}]
    if selection:
        bars.append(_filled(_skylines(fit, selection), "Selection", theme.MUTED, 0))
    return theme.new_figure(
        height=36 + _ROW_PIXELS * len(names),
        margin={"l": 2, "r": 2, "t": 30, "b": 2},
        legend={"itemclick": False, "itemdoubleclick": False},
        xaxis={"visible": False, "range": [-0.015, 1.015], "fixedrange": True},
        yaxis={"visible": False, "range": [len(names) - 0.65, -0.72], "fixedrange": True},
    ).add_traces([*bars, labels, *dimensions_unit_traces(fit, match)])


def dimensions_unit_traces(fit: Fit, match: UnitMatch | None) -> list[Trace]:
    """The last traces, which change with the selected unit."""
    stretches: dict[bool, list[Outline]] = {True: [], False: []}
    marks, texts = [], []
    labels = (fit.study.covariate(name).label for name in shown_covariates(fit))
    titles = [f"<b>{theme.shortened(label, 44)}</b>" for label in labels]
    for line, name in enumerate(shown_covariates(fit) if match else ()):
        assert match is not None
        strip, condition = unit_strip(fit, match, name), unit_box(fit, match.row)[name]
        stretches[condition.binding] += [
            corners(*ends, line + 0.05, line - _BAR_HEIGHT - 0.03) for ends in strip.stretches
        ]
        marks.append(strip.unit)
        value = fit.study.covariate(name).text(fit.study.values(name)[match.row])
        titles[line] += f"  {theme.shortened(value, 24)}"
        texts.append(f"This unit: <b>{theme.escape(value)}</b><br>{theme.escape(condition.text)}")
    arm = bool(match and fit.study.t[match.row])
    loose = _filled(stretches[False], "Not in the rule", "rgba(0,0,0,0)", 1)
    loose["line"]["dash"] = "dot"
    marker = theme.arm_marker(arm, 11) | {"line": {"color": theme.INK, "width": 1}}
    heights = [line - _BAR_HEIGHT - 0.19 for line in range(len(titles))]
    return [
        _filled(stretches[True], "Box", theme.translucent(theme.ACCENT, 0.18), 1.5),
        loose,
        dots(marks, [line - 0.06 for line in range(len(marks))], marker, texts, name="Unit"),
        lettering([0] * len(titles), heights, titles, "middle right", size=12),
    ]


def _skylines(fit: Fit, selection: Selection) -> list[Outline]:
    """Each histogram as one outline, since Plotly restyles every outline on each redraw."""
    return [
        [(x, line - _BAR_HEIGHT * height) for x, height in skyline(fit, name, selection)]
        for line, name in enumerate(shown_covariates(fit))
    ]


def _end_labels(fit: Fit, name: str) -> list[tuple[float, str, str]]:
    axis = covariate_axis(fit, name)
    values, centres = np.append(axis.values, np.nan), scaled(axis, axis.centres)

    def text(slot: int, most: int) -> str:
        return theme.shortened(axis.covariate.text(values[slot]), most)

    slots, last = len(centres), len(axis.values) - 1
    if slots <= 6 and (axis.covariate.kind == "category" or len(axis.values) <= 2):
        return [(centres[s], text(s, 54 // slots), "middle center") for s in range(slots)]
    labels = [(0.0, text(0, 20), "middle right")]
    labels.append((float(scaled(axis, axis.right[last])), text(last, 20), "middle left"))
    # Where a tail begins, so that the rest can be read to scale.
    ends = {axis.inner.start: "middle right", axis.inner.stop - 1: "middle left"}
    labels += [
        (centres[slot], text(slot, 12), side) for slot, side in ends.items() if 0 < slot < last
    ]
    return [*labels, (1.01, "missing", "middle left")] if axis.has_missing else labels


def _filled(outlines: list[Outline], name: str, fill: str, width: float) -> Trace:
    """Many shapes as one trace."""
    points = [point for each in outlines for point in (*each, each[0], (None, None))]
    x, y = [x for x, _ in points], [y for _, y in points]
    trace = curve(x, y, theme.ACCENT, width, name=name, fill="toself", fillcolor=fill)
    return trace | {"line": trace["line"] | {"simplify": False}}
