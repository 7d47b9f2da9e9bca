"""The ends of ranges as text. However short, an end never moves a row to its other side."""

import math
import re
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np
import pandas as pd

from ahb.amounts import Amounts

_FEWEST_DIGITS = 4
_MOST_MORE_DECIMALS = 8
# A written date stands for its whole day, second or microsecond. Each has this many microseconds.
_PERIODS = {"D": 86_400_000_000, "s": 1_000_000, "us": 1}
# Only year first: 01/02/2020 is two different days on two sides of an ocean. And no time zone,
# since a column's dates are on its own clock.
_DATE = re.compile(
    r"(?P<Y>\d{4})(?:[-/. ]?(?P<M>\d\d?)(?:[-/. ]?(?P<D>\d\d?)"
    r"(?:[T ](?P<h>\d\d?)(?::?(?P<m>\d\d?)(?::?(?P<s>\d\d?)(?P<us>\.\d+)?)?)?)?)?)?"
)


def exact_text(value: float) -> str:
    """Every digit. A year gets no thousands separator."""
    return f"{float(value) + 0.0:{',' if abs(value) >= 10_000 else ''}}".removesuffix(".0")


def distinct_texts(values: np.ndarray) -> list[str]:
    """For ticks: as few digits as keep each value's whole part and tell it from the others."""
    for digits in range(6, 18):
        rounded = np.array([float(f"{value:.{digits}g}") for value in values])
        if len(set(rounded)) == len(values) and (np.abs(rounded - values) < 0.5).all():
            break
    return list(map(exact_text, rounded))


def number_edge(bound: float, outside: float, amounts: Amounts | None = None) -> str:
    """A closed bound, rounded toward the next value outside it, but never as far as that.

    It has the decimals of its column's `amounts`, or as few more as it takes. The minus sign is
    the keyboard's, since programs look bands up by their text and filter by a printed rule.
    """
    upward, exact = outside > bound, Decimal(repr(float(bound)))
    rounding = ROUND_CEILING if upward else ROUND_FLOOR

    def keeps_out(edge: float) -> bool:
        return edge < outside if upward else edge > outside

    if amounts:
        for decimals in range(amounts.decimals, amounts.decimals + _MOST_MORE_DECIMALS):
            edge = round(float(bound), decimals)
            if not _stands_for(edge, bound):
                edge = float(exact.quantize(Decimal(10) ** -decimals, rounding, Context(40)))
            if keeps_out(edge):
                return f"{edge + 0.0:{',' * amounts.grouped}.{decimals}f}"
    for digits in range(_FEWEST_DIGITS, 17):
        rounded = float(Context(digits, rounding).plus(exact))
        keeps_whole_part = abs(rounded - bound) < 1 or abs(bound) >= 1e16
        if keeps_whole_part and keeps_out(rounded):
            return exact_text(rounded)
    return exact_text(bound)


def value_texts(values: np.ndarray, amounts: Amounts | None) -> list[str]:
    """A few values, each of which names a group: in the column's format, if that rounds none."""
    if amounts and all(_stands_for(round(v, amounts.decimals), v) for v in values.tolist()):
        return [number_edge(value, math.inf, amounts) for value in values]
    return list(map(exact_text, values))


def _stands_for(written: float, value: float) -> bool:
    """A round value that was stored in single precision is only nearly round."""
    return value in (written, float(np.float32(written)))


def read_number(text: str) -> float:
    """A number as a cell or an edge writes it."""
    return float(text.replace(",", "").replace("−", "-"))


def date_edge(bound: float, outside: float) -> str:
    """A closed bound, with its time wherever the day alone would take in the next value outside."""
    return _date_text(bound, _period(bound, outside))


def read_period(text: str) -> tuple[float, float]:
    """The first and last instant of a year, month, day or time, in microseconds since 1970."""
    if not (parts := _DATE.fullmatch(text)):
        raise ValueError(f"not a date: {text}")
    start = pd.to_datetime([text], format="ISO8601").as_unit("us").to_numpy()[0]
    following = start.astype(f"M8[{parts.lastgroup}]") + 1
    first = float(start.astype(np.int64))
    return first, max(first, _before(int(following.astype("M8[us]").astype(np.int64))))


def period_end(start: float, outside: float) -> float:
    """The last instant of the day or second that `date_edge` writes for an upper bound."""
    return max(start, _before(int(start) + _PERIODS[_period(start, outside)]))


def period_end_text(end: float) -> str:
    """The longest period whose last instant this is."""
    ending = (
        unit
        for unit, length in _PERIODS.items()
        if _before((int(end) // length + 1) * length) == end
    )
    return _date_text(end, next(ending, "us"))


def _before(microseconds: int) -> float:
    """The last instant before. Far from 1970, floats are more than a microsecond apart."""
    return min(float(microseconds - 1), math.nextafter(microseconds, -math.inf) // 1)


def _period(start: float, outside: float) -> str:
    clear = (
        unit
        for unit, length in _PERIODS.items()
        if int(start) % length == 0 and not start < outside < start + length
    )
    return next(clear, "us")


def _date_text(microseconds: float, unit: str) -> str:
    return str(np.datetime64(int(microseconds), "us").astype(f"M8[{unit}]")).replace("T", " ")
