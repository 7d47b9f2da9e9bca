"""Where ranges and bars lie on a shared scale, in percent of its width."""

from collections.abc import Sequence
from typing import NamedTuple


class RangeBar(NamedTuple):
    low: float
    estimate: float
    high: float
    zero: float


def places(values: Sequence[float]) -> list[float]:
    """The scale always holds zero, whose place comes last."""
    least, most = min(*values, 0), max(*values, 0)
    return [round(100 * (value - least) / (most - least or 1), 1) for value in (*values, 0)]


def range_bars(ranges: Sequence[tuple[float, float, float]]) -> list[RangeBar]:
    """From each low end, estimate and high end."""
    if not ranges:
        return []
    *at, zero = places([value for each in ranges for value in each])
    return [RangeBar(at[k], at[k + 1], at[k + 2], zero) for k in range(0, len(at), 3)]
