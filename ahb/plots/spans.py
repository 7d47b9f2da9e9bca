"""The stretches of an axis that focal units' boxes cover, straight from their bounds."""

import numpy as np

from ahb.fit.fit import Fit
from ahb.plots.axis import Span, covariate_axis


def focal_boxes(fit: Fit, rows: np.ndarray) -> np.ndarray:
    return fit.boxes[np.searchsorted(fit.focal, rows)]


def box_slots(fit: Fit, name: str, rows: np.ndarray) -> list[np.ndarray]:
    """Each box's lowest and highest slot, and its switches. A grid's codes are an axis's slots."""
    grid, k = fit.grid, fit.study.names.index(name)
    boxes, p = focal_boxes(fit, rows), len(grid.ranks)
    switches = boxes[:, grid.switch_start[k] : grid.switch_start[k + 1]] == 1
    slots = np.arange(switches.shape[1]) + grid.ranks[k]
    return [
        np.append(ends if ends[0] <= ends[1] else ends[:0], slots[inside])
        for ends, inside in zip(boxes[:, [k, p + k]], switches, strict=True)
    ]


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
