"""Dates and durations in Stata, SPSS and SAS, which store a number and a format to show it in."""

import re

import numpy as np
import pandas as pd

from ahb.tables.reading.notes import Notes

_SPSS = {
    "seconds": "[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR",
    "duration": "[DM]?TIME",
}
_SAS = {  # the first that fits counts
    "seconds": "DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(B|E|IS)8601(D[NTXZ]|LX)"
    "|NLDATM[A-Z]*|[A-Z]{3}DFDT",
    "duration": "TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|(B|E|IS)8601(T[MXZ]|LZ)|NLTIM(E|AP)",
    "days": "DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]"
    "|(B|E|IS)8601DA|JULIAN|JULDAY|YEAR|QTRR?|MONTH|MONNAME|DAY|DOWNAME|WEEKDAY|(YY)?WEEK[UVW]"
    "|NLDATE[A-Z]*|[A-Z]{3}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)|MINGUO|NENGO",
}
_STATA = {
    "c": "milliseconds",
    "C": "milliseconds with leaps",
    "d": "days",
    "w": "weeks",
    "m": "months",
    "q": "quarters",
    "h": "halves",
}
_DAY = 86_400 * 10**6
_MICROSECONDS = {"milliseconds": 10**3, "seconds": 10**6, "days": _DAY, "weeks": 7 * _DAY}
_MONTHS = {"months": 1, "quarters": 3, "halves": 6}
_ORIGINS = {"spss": np.datetime64("1582-10-14", "us")}
_USUAL_ORIGIN = np.datetime64("1960-01-01", "us")
_FURTHEST_DAYS = 8_500 * 366  # from the origin: a little past the year 9999
# The months that began after a leap second.
_LEAPS = np.array(
    [f"{year}-07" for year in (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)]
    + [f"{year}-01" for year in (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009)]
    + ["2017-01"],
    "datetime64[us]",
)


def time_unit(kind: str, form: str | None) -> str | None:
    """What a column with this format counts from its program's origin, or "duration"."""
    if kind == "stata":
        if re.fullmatch(r"%-?t[cC]([Hh]{2}|MM|mm|SS|s+|[AaPp]\.?[Mm]|[-+_:.!])+", form or ""):
            return "milliseconds of duration"  # a clock without a date
        found = re.match(r"%-?(?:t(.)|(d))", form or "")
        return _STATA.get(found[1] or found[2]) if found else None
    name = (form or "").upper().rstrip("0123456789.")
    patterns = _SPSS if kind == "spss" else _SAS
    return next((unit for unit, names in patterns.items() if re.fullmatch(names, name)), None)


def as_time(cells: pd.Series, kind: str, unit: str, notes: Notes) -> pd.Series:
    """Dates, or for a duration its seconds."""
    counts, origin = cells.to_numpy(float, na_value=np.nan), _ORIGINS.get(kind, _USUAL_ORIGIN)
    if unit.endswith("duration"):
        notes.say(f'Column "{cells.name}" holds durations or times of day, read as seconds.')
        return cells if unit == "duration" else cells.astype(float) / 1000
    if unit == "milliseconds with leaps":
        leaps = (np.sort(_LEAPS) - origin) / np.timedelta64(1, "ms") + 1000 * np.arange(len(_LEAPS))
        counts, unit = counts - 1000 * np.searchsorted(leaps, counts, "right"), "milliseconds"
    present = ~np.isnan(counts)
    counts = np.where(present, counts, 0)
    step = 30 * _DAY * _MONTHS[unit] if unit in _MONTHS else _MICROSECONDS[unit]
    if np.abs(counts).max() * step > _FURTHEST_DAYS * _DAY:
        notes.caution(f'Column "{cells.name}" stays numbers: some are too large to be dates.')
        return cells
    whole = np.floor(counts).astype(np.int64)
    if unit in _MONTHS:
        stamps = origin.astype("M8[M]") + whole * _MONTHS[unit]
    elif unit == "weeks":  # 52 in every year, from 1 January
        stamps = (origin.astype("M8[Y]") + whole // 52).astype("M8[D]") + whole % 52 * 7
    else:
        stamps = origin + whole * step + np.round((counts - whole) * step).astype(np.int64)
    return pd.Series(stamps.astype("M8[us]"), cells.index, name=cells.name).where(present)
