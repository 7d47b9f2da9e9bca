"""How numbers and dates are written. Each pattern suits both Python's `re` and Arrow's RE2."""

from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Kind = Literal["number", "date", "category"]
Texts: TypeAlias = pa.Array | pd.Series

GAP = "[ \xa0\u2009\u202f]"
CURRENCY = (
    "(?:US|R|A|C|CA|AU|NZ|HK)?[$¢-¥฿\u20a0-\u20bf\uffe0-\uffe6]|USD|EUR|GBP|CHF|CAD|AUD|INR|SEK|NOK|DKK"
    r"|kr\.?|Rs\.?|zł"
)
PLAIN_NUMBER = r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|(?i:inf|infinity))"
DIGITS = f"[.,]?[0-9](?:[0-9.,'’]|{GAP}[0-9])*(?:[eE][+-]?[0-9]+)?"
WRITTEN_NUMBER = (
    rf"{PLAIN_NUMBER}|[-+−–(]?{GAP}*(({CURRENCY}){GAP}*)?[-−–(]?{DIGITS}{GAP}*({CURRENCY}|%)?[-)]?"
)
LEDGER_ZERO = f"(?:({CURRENCY}){GAP}*[-–]|[-–]{GAP}*({CURRENCY}))"  # Excel's accounting format

ISO_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]+)?)?)?"
WEEKDAY = r"(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
CLOCK = r"(T|:|,? +)([0-9]{1,2}:[0-9]{2}.*)"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}"
_SMALL = r"(\. ?|[/-])[0-9]{1,2}(\. ?|[/-])"
WRITTEN_DATE = (
    rf"({WEEKDAY})?([0-9]{{4}}{_SMALL}[0-9]{{1,2}}\.?|[0-9]{{1,2}}{_SMALL}[0-9]{{4}}\.?"
    r"|[0-9]{1,2}[/-][0-9]{1,2}[/-][0-9]{2}|[0-9]{2}\.[0-9]{2}\.[0-9]{2}"
    rf"|([0-9]{{1,2}}[ ./-]*{_MONTH}[ ,./-]*|{_MONTH}[ ./-]+[0-9]{{1,2}}[ ,/-]+)"
    rf"([0-9]{{2}}){{1,2}})({CLOCK})?"
)

_MEASURE = rf"^[-+−]?{DIGITS}(?:{GAP}([A-Za-zÀ-ӿ°µ][^ ]{{0,9}})|([a-z°][A-Za-z]{{0,4}}))$"
_DURATION = r"[0-9]+(:[0-9]{2}){1,2}([.,][0-9]+)?( ?[AP]M)?"
_GUARDED_NUMBER = f"""(="|')-?{DIGITS}["']?"""  # so that a spreadsheet leaves it as text
# What could be anything but a category's level.
NUMERAL = "|".join(
    (WRITTEN_DATE, WRITTEN_NUMBER, LEDGER_ZERO, _MEASURE, _DURATION, _GUARDED_NUMBER)
)
MANY_NUMBERS = 20


def matching(text: Texts, pattern: str, among: np.ndarray | None = None) -> np.ndarray:
    """A mask of the values that are the pattern from end to end. Only those `among` are tried.

    pandas would parse the pattern in Python at each call, which takes longer than most columns.
    """
    found = np.ones(len(text), bool) if among is None else among.copy()
    if found.any():
        tried = as_arrow(text) if found.all() else as_arrow(text).filter(pa.array(found))
        found[found] = as_mask(pc.match_substring_regex(tried, f"^(?:{pattern})$"))
    return found


def as_arrow(text: Texts) -> pa.Array:
    return pa.array(text) if isinstance(text, pd.Series) else text


def as_mask(answers: pa.Array) -> np.ndarray:
    return answers.to_numpy(zero_copy_only=False)


def measure_suffix(distinct: pd.Series) -> str | None:
    """The "kg" of "70 kg", if many values share it. A few, such as doses, are categories."""
    if len(distinct) < MANY_NUMBERS:
        return None
    measures = distinct[matching(distinct, _MEASURE)]
    counts = measures.str.replace(_MEASURE, r"\1\2", regex=True).value_counts()
    return str(counts.index[0]) if len(counts) and counts.iloc[0] >= MANY_NUMBERS else None


def are_measures(distinct: pd.Series) -> bool:
    """Whether text such as "70 kg" or "1:05:30" has too many values to be meant as categories."""
    others = matching(distinct, f"{_DURATION}|{_GUARDED_NUMBER}")
    return bool(others.sum() >= MANY_NUMBERS or measure_suffix(distinct))
