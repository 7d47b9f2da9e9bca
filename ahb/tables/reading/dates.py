"""Dates as people write them. Only the column's values or the user tell day from month."""

import pandas as pd

from ahb.tables.notation import CLOCK, ISO_DATE, WEEKDAY, WRITTEN_DATE, matching
from ahb.tables.read_options import DATE_ORDERS
from ahb.tables.reading.notes import Notes

_CLOCK_FORMATS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M%p", "%I:%M:%S%p")
_ZONED = rf"{ISO_DATE} ?(Z|UTC|[+-][0-9]{{2}}(:?[0-9]{{2}})?)"
_CLEAR_FORMATS = ("%Y-%m-%d", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y")
_ORDER_FORMATS = {"dmy": "%d-%m-%Y", "mdy": "%m-%d-%Y"}


def parse_dates(name: str, values: pd.Series, order: str | None, notes: Notes) -> pd.Series:
    """NaT for a value that is no date, or that could be either of two."""
    zoned = has_zone(values).to_numpy()
    iso = matching(values, ISO_DATE) | zoned
    text = values[iso].str.replace("UTC", "Z")
    stamps = pd.to_datetime(
        text, format="ISO8601", errors="coerce", utc=True, cache=False
    ).dt.tz_localize(None)
    if zoned.any():
        notes.say(f'The times in "{name}" were converted to UTC.')
    written = values[matching(values, WRITTEN_DATE, ~iso)]
    if iso.any() and written.str.match(r"[0-9]{1,2}[./-][0-9]").any():
        notes.caution(
            f'Column "{name}" mixes ways of writing dates. That happens when a spreadsheet swaps '
            "day and month in some cells, so check them."
        )
    if len(written):
        days = _days(name, written.str.replace(f"^{WEEKDAY}|{CLOCK}", "", regex=True), order, notes)
        stamps = pd.concat([stamps.dt.as_unit("us"), days + _times_of_day(written)])
    return stamps.dt.as_unit("us").reindex(values.index)


def has_zone(values: pd.Series) -> pd.Series:
    return pd.Series(matching(values, ".*:.*", matching(values, _ZONED)), values.index)


def _days(name: str, written: pd.Series, order: str | None, notes: Notes) -> pd.Series:
    text = written.str.replace(r"([A-Za-z]+)", r"-\1-", regex=True)
    text = text.str.replace(r"[ ,./-]+", "-", regex=True).str.strip("-")
    short_year = text.str.fullmatch(r"[^-]+-[^-]+-[0-9]{2}") & ~text.str.match(r"[0-9]{4}")
    if short_year.any():
        way_out = "If that is wrong, save the file with four-digit years."
        notes.caution(f'Column "{name}" has two-digit years, read as 1930 to 2029. {way_out}')
        year = text.str[-2:]
        text = text.mask(short_year, text.str[:-2] + ("20" + year).where(year < "30", "19" + year))
    days = _first_fitting(text, _CLEAR_FORMATS)
    readings = {each: _first_fitting(text, (form,)) for each, form in _ORDER_FORMATS.items()}
    day_first, month_first = readings["dmy"], readings["mdy"]
    if day_first.isna().all() and month_first.isna().all():
        return days
    if order is None:
        only_day_first = (day_first.notna() & month_first.isna()).any()
        only_month_first = (month_first.notna() & day_first.isna()).any()
        dotted = written[day_first.notna()].str.contains(".", regex=False).all()
        if only_day_first != only_month_first:
            order = "dmy" if only_day_first else "mdy"
        elif not only_month_first and (dotted or day_first.equals(month_first)):
            order = "dmy"
        else:
            example = written[day_first.notna() & (day_first != month_first)].iloc[0]
            notes.caution(
                f'Column "{name}" stays text: its dates, such as {example}, do not agree on '
                "whether the day or the month comes first. Set the date order to use it.",
                example,
            )
            return days
    notes.precedent.date_orders[name] = order
    notes.say(f'The dates in "{name}" were read {DATE_ORDERS[order]}.')
    return days.fillna(readings[order])


def _times_of_day(written: pd.Series) -> pd.Series:
    clock = written.str.replace(f"^[^:]*?{CLOCK}", r"\2", regex=True)
    clock = clock.str.replace(" ", "").where(written.str.contains(":", regex=False), "0:00")
    moments = _first_fitting(clock, _CLOCK_FORMATS)
    return moments - moments.dt.normalize()


def _first_fitting(text: pd.Series, formats: tuple[str, ...]) -> pd.Series:
    stamps = pd.Series(pd.NaT, index=text.index, dtype="datetime64[us]")
    for form in formats:
        rest = pd.to_datetime(text[stamps.isna()], format=form, errors="coerce")
        stamps = stamps.fillna(rest.dt.as_unit("us"))
    return stamps
