"""The stretches of an axis that focal units' boxes cover, straight from their bounds."""

import numpy as np

from ahb.fit.fit import Fit
from ahb.fit.memo import per_fit
from ahb.plots.axis import Span, covariate_axis

_LEAST_GAIN_FROM_ZOOM = 0.3
_FEWEST_VALUES_TO_ZOOM = 30


def box_slots(fit: Fit, name: str, rows: np.ndarray) -> list[np.ndarray]:
    """Each box's lowest and highest slot, and its switches. A grid's codes are an axis's slots."""
    grid, k = fit.grid, fit.study.names.index(name)
    boxes, p = fit.boxes[np.searchsorted(fit.focal, rows)], len(grid.ranks)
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


def opening_view(fit: Fit, name: str, spans: list[Span]) -> Span:
    """The part of an axis to show first: all focal units, and the given spans."""
    ends = np.ravel([_focus(fit, name), *spans])
    return float(ends.min()), float(ends.max())


@per_fit
def _focus(fit: Fit, name: str) -> Span:
    """Where the focal units are, if that is only a small part of the axis."""
    axis = covariate_axis(fit, name)
    slots, (start, end) = axis.slot[fit.focal], axis.extent
    low, high = axis.left[slots.min()], axis.right[slots.max()]
    gain = 1 - (high - low) / (end - start)
    if len(axis.values) < _FEWEST_VALUES_TO_ZOOM or low == high or gain < _LEAST_GAIN_FROM_ZOOM:
        return axis.extent
    margin = (high - low) / 10
    return float(max(start, low - margin)), float(min(end, high + margin))
