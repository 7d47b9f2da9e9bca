"""A covariate on a line from 0 to 1: its distribution, one box's stretches of it, and the unit."""

from typing import NamedTuple

import numpy as np

from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch
from ahb.memo import per_fit
from ahb.plots.axis import Axis, Span, covariate_axis
from ahb.plots.selection import Selection, selected

_MOST_BARS = 40
_THINNEST = 0.008
_LOWEST = 0.05
Outline = list[tuple[float, float]]


class Strip(NamedTuple):
    stretches: list[Span]
    unit: float


def unit_strip(fit: Fit, match: UnitMatch, name: str) -> Strip:
    axis, stretches = covariate_axis(fit, name), []
    for span in axis.spans(axis.slot[match.members]):
        low, high = scaled(axis, np.array(span))
        extra = max(0.0, _THINNEST - (high - low)) / 2
        stretches.append((low - extra, high + extra))
    return Strip(stretches, float(scaled(axis, axis.centres[axis.slot[match.row]])))


def scaled(axis: Axis, positions: np.ndarray) -> np.ndarray:
    start, end = axis.extent
    return (positions - start) / (end - start)


@per_fit
def skyline(fit: Fit, name: str, selection: Selection = ()) -> Outline:
    """The histogram as one outline, up to 1. A selection's is a part of that of all units."""
    axis, weights = covariate_axis(fit, name), fit.study.sample_weights
    left, right, heights = _histogram(axis, weights * selected(fit, selection))
    # A crowded tail is cut at the top, and does not flatten the rest.
    whole = _histogram(axis, weights)[2] if selection else heights
    tallest = whole[: len(whole) - len(axis.tails)].max()
    heights = np.clip(heights / tallest, _LOWEST * (heights > 0), 1)
    bars = sorted(zip(left, right, heights, strict=True))
    return [point for a, b, height in bars for point in corners(a, b, 0, height)]


def corners(left: float, right: float, base: float, top: float) -> Outline:
    return [(left, base), (left, top), (right, top), (right, base)]


def _histogram(axis: Axis, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A lane has a bar of its own, as has each of a few values, and last each tail."""
    counts, every = np.bincount(axis.slot, weights, len(axis.left)), np.arange(len(axis.left))
    inner, lanes = np.isin(every, every[axis.inner]), np.isin(every, axis.lanes)
    widths = axis.right - axis.left
    separate = axis.covariate.kind == "category" or (
        inner.sum() <= 3 * _MOST_BARS and (widths[inner] >= np.ptp(axis.extent) / 150).all()
    )
    own, pooled = lanes | (inner & separate), inner & ~lanes & (not separate)
    bars = list(zip(axis.left[own], axis.right[own], counts[own], strict=True))
    if pooled.any():
        rest, edges = np.histogram(axis.centres[pooled], _MOST_BARS, weights=counts[pooled])
        bars += zip(edges[:-1], edges[1:], rest, strict=True)
    for start, end in axis.tails.values():
        bars.append((start, end, counts[(start <= axis.centres) & (axis.centres <= end)].sum()))
    left, right, heights = np.array(bars, float).T
    gap = (right - left) * 0.06
    return scaled(axis, left + gap), scaled(axis, right - gap), heights / (right - left)
