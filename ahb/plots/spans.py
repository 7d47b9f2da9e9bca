"""The stretches of an axis that focal units' boxes cover, straight from their bounds."""

import numpy as np

from ahb.fit.fit import Fit
from ahb.plots.axis import Span, covariate_axis


def box_slots(fit: Fit, name: str, rows: np.ndarray) -> list[np.ndarray]:
    """The slots of each box's bounds and levels, and that of missing values if they are inside."""
    low, high, levels, missing = fit.boxes.of(rows).conditions(fit.study.names.index(name))
    axis = covariate_axis(fit, name)
    bounds = [] if low is None or high is None else [low, high]
    values = np.array([*bounds, *(np.where(on, level, np.nan) for level, on in levels.items())])
    slots = np.where(np.isnan(values), -1, np.searchsorted(axis.values, values)).reshape(
        len(values), len(rows)
    )
    if missing is not None:
        slots = np.vstack([slots, np.where(missing, len(axis.values), -1)])
    return [inside[inside >= 0] for inside in slots.T]


def box_spans(fit: Fit, name: str, rows: np.ndarray) -> list[list[Span]]:
    axis = covariate_axis(fit, name)
    return [axis.spans(slots) for slots in box_slots(fit, name, rows)]


def box_widths(fit: Fit, name: str, rows: np.ndarray) -> np.ndarray:
    """In the covariate's own units, or a count of levels. NaN where only missing is inside."""
    axis, widths = covariate_axis(fit, name), np.full(len(rows), np.nan)
    for position, slots in enumerate(box_slots(fit, name, rows)):
        if len(values := axis.values[slots[slots < len(axis.values)]]):
            widths[position] = len(values) if axis.covariate.kind == "category" else np.ptp(values)
    return widths
