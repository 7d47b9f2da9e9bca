"""Step 3: both binnings of the curve, and their errors at every width."""

import numpy as np
import plotly.graph_objects as go

from ahb.lessons.bins import PARTS, WIDTHS, Binning, Bins
from ahb.lessons.studies import truth
from ahb.plots.lessons.canvas import Options, axis, canvas, note, points
from ahb.plots.theme import ACCENT, INK, WARNING
from ahb.plots.traces import Trace, curve, segments

_ROWS = ((0.54, 1), (0, 0.46))


def bins_plot(bins: Bins, width: float) -> go.Figure:
    """Axes 1 and 2 hold the fixed and the adaptive bins; 3 and 4 the errors on the two parts."""
    fit, fixed = bins.fit, bins.fixed[width]
    x, controls = fit.study.values("x1"), ~fit.study.t
    data = np.column_stack([x, fit.outcome.values])[controls]
    across: Options = {"domain": (0, 0.6), "range": (0, 1), "showgrid": False}
    widths: Options = {"domain": (0.71, 1), "type": "log", "tickvals": [0.01, 0.03, 0.1, 0.3]}
    layout: Options = {
        "xaxis": axis(showticklabels=False, **across),
        "xaxis2": axis("Covariate x1", anchor="y2", **across),
        "xaxis3": axis(anchor="y3", showticklabels=False, **widths),
        "xaxis4": axis("Fixed width", anchor="y4", **widths),
    }
    notes, traces = [], []
    for row, (title, binning, colour) in enumerate(
        ((f"Fixed bins, {width:g} wide", fixed, WARNING), ("AHB’s boxes", bins.adaptive, ACCENT))
    ):
        number = "2" if row else ""
        on: Options = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        layout[f"yaxis{number}"] = axis("Outcome", domain=_ROWS[row], range=(-2, 13.5), dtick=5)
        named: list[Options] = [
            {} if row else {"name": name} for name in ("Controls", "True curve")
        ]
        traces += [
            points(data, False, 5, 0.3, **on, **named[0]),
            curve(x[::5], truth(fit, "true_y0")[::5], INK, 1.5, "dash", **on, **named[1]),
            *_bins(binning, colour, on),
        ]
        corner = {"xref": on["xaxis"], "yref": on["yaxis"], "xanchor": "right"}
        notes.append(note(f"<b>{title}</b>", 1, 0.5, colour, **corner))
    for row, part in enumerate(PARTS):
        on = {"xaxis": f"x{row + 3}", "yaxis": f"y{row + 3}"}
        errors = [bins.fixed[each].errors[part] for each in WIDTHS]
        adaptive = bins.adaptive.errors[part]
        top = 1.3 * max(*errors, adaptive)
        layout[f"yaxis{row + 3}"] = axis(
            "Error", domain=_ROWS[row], anchor=on["xaxis"], range=(0, top), nticks=4
        )
        sizes = [16 if each == width else 6 for each in WIDTHS]
        marked: Options = {"mode": "lines+markers", "marker": {"size": sizes, "opacity": 1}}
        named = [{} if row else {"name": name} for name in ("Fixed", "AHB")]
        traces += [
            curve(WIDTHS, errors, WARNING, **marked, **on, **named[0]),
            curve([WIDTHS[0], WIDTHS[-1]], [adaptive] * 2, ACCENT, **on, **named[1]),
        ]
        inside = {"xref": f"{on['xaxis']} domain", "yref": f"{on['yaxis']} domain"}
        notes.append(note(f"<b>{part.capitalize()} part</b>", 0.5, 1, **inside))
    return canvas(annotations=notes, **layout).add_traces(traces)


def _bins(binning: Binning, colour: str, on: Options) -> list[Trace]:
    """Each bin as a bar at its controls' mean. Of boxes that overlap, only the first is drawn."""
    drawn, reached = [], -np.inf
    for unit in np.flatnonzero(np.isfinite(binning.filled_in)):
        low, high = binning.low[unit], binning.high[unit]
        if low + 0.25 * (high - low) >= reached and high > reached:
            drawn.append(unit)
            reached = high
    level = binning.filled_in[drawn]
    left, right = (np.column_stack([side[drawn], level]) for side in (binning.low, binning.high))
    caps = {"symbol": "line-ns", "size": 10, "line": {"color": colour, "width": 2}}
    return [segments(left, right, colour, 4, mode="lines+markers", marker=caps, **on)]
