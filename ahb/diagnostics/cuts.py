"""Cut points as people type them: "35, 50", "$48,000", "2020-06", or numbers and dates."""

import datetime
import math
import numbers
import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd

from ahb.edges import exact_text, period_end_text, read_period
from ahb.errors import InputError
from ahb.tables.covariate import Covariate
from ahb.tables.notation import CURRENCY
from ahb.tables.typed import typed_number

MOST_CUTS = 49
_BETWEEN = re.compile(r"[;\n]|,\s|,$|\band\b")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_WITH_MONTH = re.compile(rf"(?:\d\d? {_MONTH}|{_MONTH}(?: \d\d?)?) \d{{4}}", re.IGNORECASE)
_BEFORE_YEAR = re.compile(rf"({_MONTH}(?: \d\d?)?),(?= \d{{4}})", re.IGNORECASE)
_COMMA_AS_POINT = re.compile(r"[-−+]?(?:\d+,(?:\d\d?|\d{4,})|0,\d+)")
_POINTS_AS_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_LEADING_ZERO = re.compile(r"0\d")


def read_cuts(covariate: Covariate, values: np.ndarray, given: object) -> list[float]:
    """In order, each once, and only those that have some of the `values` on either side.

    A date stands for the last instant of its day, month or year. Empty if none is given.
    """
    is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    items = [] if given is None else list(given) if is_several else [given]  # type: ignore[call-overload]
    items = [part for item in items for part in _parts(item)]
    name, values = f'"{covariate.name}"', values[~np.isnan(values)]
    if not items:
        return []
    if covariate.kind == "category":
        raise InputError(f"{name} is a category, so it is split by level. Give it no cut points.")
    if not len(values):
        raise InputError(f"{name} has no value among the matched units, so it cannot be cut.")
    if covariate.kind == "date":
        cuts = [cut for item in items for cut in _dates(name, item)]
    else:
        cuts = [cut for item in items for cut in _numbers(name, item, values)]
    inside = sorted({cut + 0.0 for cut in cuts if _divides(cut, values)})
    if not inside:
        raise InputError(
            f"No cut point of {name} has matched units on both sides: they run from "
            f"{covariate.text(values.min())} to {covariate.text(values.max())}, and a band holds "
            "its upper end."
        )
    if len(inside) > MOST_CUTS:
        raise InputError(f"{name} can have {MOST_CUTS} cut points, not {len(inside):,}.")
    return inside


def cut_text(covariate: Covariate, cut: float) -> str:
    """With every digit, and as `read_cuts` reads it back."""
    return period_end_text(cut) if covariate.kind == "date" else exact_text(cut)


def _parts(item: object) -> list[object]:
    if not isinstance(item, str):
        return [item]
    return [part.strip() for part in _BETWEEN.split(_BEFORE_YEAR.sub(r"\1", item)) if part.strip()]


def _divides(cut: float, values: np.ndarray) -> bool:
    return bool(values.min() <= cut < values.max())


def _numbers(name: str, item: object, values: np.ndarray) -> list[float]:
    """Text can hold several. Where it reads in two ways that both fit the column, it is refused."""
    if not isinstance(item, str):
        is_number = isinstance(item, numbers.Number) and not isinstance(item, bool | complex)
        return [_finite(name, item, float(item) if is_number else None)]  # type: ignore[arg-type]
    text = re.sub(CURRENCY, "", item).strip()
    parts = text.split() if len(text.split()) > 1 else text.split(",")
    whole, each = _number(text), [_number(part) for part in parts]
    several = [cut for cut in each if cut is not None]
    # In "48,000" the zeros are no number of their own.
    is_list = 1 < len(several) == len(parts) and not any(map(_LEADING_ZERO.match, parts))
    if whole is None and is_list:
        return [cut for part in parts for cut in _numbers(name, part, values)]
    whole = _finite(name, item, whole)
    other = None
    if is_list and all(_divides(cut, values) for cut in several):
        if not _COMMA_AS_POINT.fullmatch(text):
            other = None if _divides(whole, values) else several
        elif _divides(whole, values) and (values % 1).any():
            other = several
        else:
            return several
    elif is_list and _COMMA_AS_POINT.fullmatch(text) and not (values % 1).any():
        other = several
    elif _POINTS_AS_THOUSANDS.fullmatch(text) and _divides(1000 * whole, values):
        other = [1000 * whole] if text.endswith("0") or not (values % 1).any() else None
    if other:
        one, plain = (" and ".join(f"{c:.15g}" for c in cuts) for cuts in ([whole], other))
        raise InputError(
            f'The cut point "{item}" of {name} could mean {one}, or {plain}. Write it without '
            "thousands separators, and put a comma and a space between two cut points."
        )
    return [whole]


def _number(text: str) -> float | None:
    number = typed_number(text.rstrip("kK") if text[-1:] in "kK" else text)
    return number if number is None or text[-1] not in "kK" else round(1000 * number, 9)


def _finite(name: str, item: object, number: float | None) -> float:
    """An infinite one is only outside the range, as the ends of `pandas.cut`'s bins are."""
    if number is None or math.isnan(number):
        raise InputError(
            f'The cut point "{item}" of {name} is not a number. Write cut points like 35, 50.'
        )
    return number


def _dates(name: str, item: object) -> list[float]:
    text = str(item)
    if isinstance(item, datetime.date | np.datetime64) and not pd.isna(item):
        text = str(pd.Timestamp(item).tz_localize(None)).removesuffix(" 00:00:00")
    with suppress(ValueError):
        return [read_period(str(pd.Period(text)) if _WITH_MONTH.fullmatch(text) else text)[1]]
    parts = re.split(r"[,\s]+", text)
    if len(parts) > 1:
        with suppress(ValueError):
            return [read_period(part)[1] for part in parts]
    raise InputError(
        f'The cut point "{item}" of {name} is not a date with its year first. Write it like '
        "2020-06-30, or 2020-06 or 2020 for the end of a month or a year."
    )
