"""Outcomes along one covariate, and the smoothed predictions, as traces."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from ahb.amounts import number_text
from ahb.fit.fit import Fit
from ahb.plots import theme
from ahb.plots.axis import Axis
from ahb.wording.names import unit_names

_SMOOTHING_CELLS = 100


def outcome_points(fit: Fit, axis: Axis, rows: np.ndarray, arm: bool) -> dict[str, Any]:
    names = unit_names(fit)[rows]
    return {
        "type": "scatter",
        "mode": "markers",
        "name": theme.ARM_NAMES[arm],
        "x": axis.place(rows),
        "y": fit.outcome.values[rows],
        "marker": theme.arm_marker(arm, 5, 0.35),
        "customdata": [[unit] for unit in names],
        "hovertext": [
            f"<b>Unit {theme.escape(unit)}</b><br>Value {value}<br>Outcome {number_text(y)}"
            for unit, value, y in zip(
                names, axis.texts(rows), fit.outcome.values[rows], strict=True
            )
        ],
        "hoverinfo": "text",
    }


def predicted_curve(fit: Fit, axis: Axis, arm: bool) -> dict[str, Any]:
    """The mean prediction near each value. It has gaps where there are no units."""
    predicted = fit.predictions.under(arm)
    observed = axis.slot < len(axis.values)
    positions, predicted = axis.centres[axis.slot[observed]], predicted[observed]
    is_category = axis.covariate.kind == "category"
    if is_category or len(axis.values) <= 12:
        means = pd.Series(predicted).groupby(positions).mean()
        x, y = means.index.to_numpy(), means.to_numpy()
    else:
        counts, sum_x, sum_y = (
            gaussian_filter1d(np.histogram(positions, _SMOOTHING_CELLS, weights=weights)[0], 2)
            for weights in (np.ones(len(positions)), positions, predicted)
        )
        counts = np.where(counts > 0.05, counts, np.nan)
        x, y = sum_x / counts, sum_y / counts
    colour = theme.ARM_COLOURS[arm]
    return {
        "type": "scatter",
        "mode": "markers" if is_category or len(x) == 1 else "lines",
        "name": "Predicted if treated" if arm else "Predicted if not",
        "x": x,
        "y": y,
        "line": {"color": colour, "width": 3, "dash": "dash" if arm else "solid"},
        "marker": theme.arm_marker(arm, 14) | {"line": {"color": theme.INK, "width": 1.5}},
        "hoverinfo": "skip",
    }
