"""From a stretch of a plot's axis to a filter on true values.

Tied points are drawn spread out, so a brush that touches some of them takes them all.
"""

import math
from collections.abc import Callable

import numpy as np

from ahb.edges import period_end
from ahb.fit.fit import Fit
from ahb.plots.axis import FILL, Axis, Span, covariate_axis, outcome_axis
from ahb.plots.bins import outcome_heights
from ahb.plots.dimensions import shown_covariates
from ahb.plots.selection import Field, Filter, field_values, open_filter


def brush_axis(axis: Axis, span: Span) -> list[Filter]:
    """No filter if the brush covers no value, and an open one if it covers all."""
    reach = FILL * (axis.right - axis.left) / 2
    touched = (axis.centres + reach >= span[0]) & (axis.centres - reach <= span[1])
    return _slot_filters(axis, touched)


def _slot_filters(axis: Axis, touched: np.ndarray) -> list[Filter]:
    field, missing = Field(axis.covariate.name), bool(axis.has_missing and touched[-1])
    if touched.all() or not touched.any():
        return [open_filter(field)] * bool(touched.any())
    inside = np.flatnonzero(touched[: len(axis.values)])
    if axis.covariate.kind == "category" or not len(inside):
        levels = tuple(str(axis.covariate.levels[int(code)]) for code in axis.values[inside])
        return [Filter(field, levels=levels, missing=missing)]
    low, high = _bounds(axis.values, inside, axis.covariate.kind == "date")
    return [Filter(field, low, high, missing=missing)]


def brush_values(fit: Fit, field: Field, span: Span) -> list[Filter]:
    """For an axis that is drawn to scale."""
    values = field_values(fit, field)[1]
    values = np.unique(values[~np.isnan(values)])
    inside = np.flatnonzero((span[0] <= values) & (values <= span[1]))
    if len(inside) in (0, len(values)):
        return [open_filter(field)] * bool(len(inside))
    return [Filter(field, *_bounds(values, inside, is_date=False))]


def brush_outcome(fit: Fit, span: Span) -> list[Filter]:
    """In the adaptive bins, where each level of an outcome has one height on an axis of risks."""
    axis = outcome_axis(fit)
    if not fit.outcome.binary:
        return brush_axis(axis, span)
    heights = outcome_heights(fit)[axis.values.astype(int)]
    return _slot_filters(axis, (span[0] <= heights) & (heights <= span[1]))


def brush_dimension(fit: Fit, line: int, span: Span) -> list[Filter]:
    """Each line of the dimensions figure runs from 0 to 1."""
    names = shown_covariates(fit)
    axis = covariate_axis(fit, names[min(max(line, 0), len(names) - 1)])
    low, high = axis.extent[0] + np.array(span) * np.ptp(axis.extent)
    return brush_axis(axis, (low, high))


def _bounds(
    values: np.ndarray, inside: np.ndarray, is_date: bool
) -> tuple[float | None, float | None]:
    """Open where no value lies beyond."""
    first, last = inside[0], inside[-1]
    low, high = float(values[first]), float(values[last])
    is_lowest, is_highest = first == 0, last == len(values) - 1
    if is_date:
        high = period_end(high, np.inf if is_highest else values[last + 1])
    if first == last:
        return low, high
    if not (is_date or is_lowest):
        low = _rounded(low, values[first - 1], math.floor)
    if not (is_date or is_highest):
        high = _rounded(high, values[last + 1], math.ceil)
    return None if is_lowest else low, None if is_highest else high


def _rounded(bound: float, outside: float, outward: Callable[[float], int]) -> float:
    """The shortest number from the bound up to, but short of, the next value outside."""
    if bound == 0:
        return bound
    size = math.floor(math.log10(abs(bound)))
    for power in range(size - 1, max(size - 15, -300), -1):
        rounded = float(f"{outward(bound / 10.0**power)}e{power}")
        if bound <= rounded < outside or outside < rounded <= bound:
            return rounded
    return bound
