"""Formats that store each column's type: Stata, SPSS, SAS and Parquet."""

import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ahb.errors import InputError
from ahb.roles import Level
from ahb.tables.columns import typed
from ahb.tables.labels import declared_labels
from ahb.tables.levels import level_key, plain
from ahb.tables.read_options import ReadOptions
from ahb.tables.reading import transport
from ahb.tables.reading.files import FORMAT_NAMES, refusing_damage
from ahb.tables.reading.layout import unique_names
from ahb.tables.reading.notes import Notes, counted
from ahb.tables.reading.parquet import load_parquet
from ahb.tables.reading.sheets import sheet_named, tell_choice
from ahb.tables.reading.statistical import Declared, Labels, load_spss_or_sas, load_stata
from ahb.tables.reading.times import as_time
from ahb.tables.text import PADDING, TextColumn, code_numbers

_LABEL_OF_ZERO = r"(no|not|non|false|untreated|unexposed|control|comparison|placebo)\b"
_LABEL_OF_ONE = r"(yes|true|treated|treatment|intervention|exposed)\b(?!.*\b(usual|control))"
_SET = "data set"
_Columns = dict[str, TextColumn | pd.Series]


def read_stored(
    path: Path, name: str, kind: str, options: ReadOptions, notes: Notes
) -> tuple[_Columns, ReadOptions, tuple[str, ...], dict[str, str], dict[str, dict[str, str]]]:
    """The columns, the options as resolved, the data sets, the labels, and the replaced codes."""
    notes.say(f"Read as {FORMAT_NAMES[kind]}.")
    sheets: tuple[str, ...] = ()
    with refusing_damage(name, FORMAT_NAMES[kind]):
        if kind == "parquet":
            frame = load_parquet(path)
            declared = [Declared()] * frame.shape[1]
        elif kind == "stata":
            frame, declared = load_stata(path)
        elif kind == "xport":
            places, asked = transport.data_sets(path), options.sheet
            sheets = tuple(places)
            chosen = sheet_named(asked or transport.first_with_rows(path, places), sheets, _SET)
            tell_choice(chosen, sheets, _SET, asked is not None, notes)
            options, alone = replace(options, sheet=chosen), transport.alone(path, places[chosen])
            frame, declared = load_spss_or_sas(alone, kind, options.encoding)
        else:
            frame, declared = load_spss_or_sas(path, kind, options.encoding)
    if frame.empty:
        raise InputError(f'"{name}" has no rows of data. Export it again.')
    names = unique_names([str(label) for label in frame.columns], notes)
    columns = {
        each: _column(frame.iloc[:, at].rename(each), kind, declared[at], options, notes.of(each))
        for at, each in enumerate(names)
    }
    labels: dict[str, str] = {}
    replaced: dict[str, dict[str, str]] = {}
    for at, (each, cells) in enumerate(columns.items()):
        of_codes = _labels_of_kept_codes(cells, declared[at].labels)
        labels |= declared_labels(each, declared[at].label, of_codes)
        if declared[at].labels and isinstance(cells, pd.Series) and cells.dtype == "category":
            replaced[each] = _replaced_codes(set(cells.cat.categories), declared[at].labels)
    return columns, options, sheets, labels, replaced


def _replaced_codes(levels: set[str], labels: Labels) -> dict[str, str]:
    """The level that each code became, as `_labelled` names it."""
    return {
        str(plain(code)): level
        for code, label in labels.items()
        for level in (label.strip(), f"{label.strip()} ({plain(code)})")
        if level in levels
    }


def _labels_of_kept_codes(cells: TextColumn | pd.Series, labels: Labels) -> dict[Level, str]:
    if not labels or isinstance(cells, TextColumn) or cells.dtype.kind not in "iuf":
        return {}
    present = set(cells.dropna().unique().tolist())
    return {plain(code): label for code, label in labels.items() if code in present}


def _column(
    cells: pd.Series, kind: str, declared: Declared, options: ReadOptions, notes: Notes
) -> TextColumn | pd.Series:
    name, labels, on_missing = str(cells.name), declared.labels, notes.about("missing")
    wanted, on_labels = options.types.get(name), notes.about("labels")
    if ranges := declared.missing_ranges:
        ends = [(str(plain(each["lo"])), str(plain(each["hi"]))) for each in ranges]
        notes.precedent.missing[name] = ends
        codes = ", ".join(" to ".join(dict.fromkeys(pair)) for pair in ends)
        on_missing.say(f'In "{name}", the file declares {codes} missing.')
    cells, unit = typed(cells), declared.time_unit
    if cells.dtype.kind == "m":
        cells, unit = cells / np.timedelta64(1, "s"), "duration"
    cells = _without_codes(cells, labels, options.missing_in(name), on_missing)
    if labels and wanted in (None, "category") and _use_labels(cells, labels, wanted, on_labels):
        return _labelled(cells, labels)
    if unit and cells.dtype.kind in "iuf":
        cells = as_time(cells, kind, unit, notes.about("dates"))
        if cells.dtype.kind == "M":  # a code may also be written as a date
            cells = _without_codes(cells, {}, options.missing_in(name), on_missing)
    is_number = cells.dtype.kind in "iuf"
    if is_number and wanted in (None, "number"):
        return _widened(cells)
    if cells.dtype.kind == "M" and wanted in (None, "date"):
        return cells.dt.as_unit("us")
    if cells.dtype.kind == "b" and wanted in (None, "number"):
        return _widened(cells.astype("Int64")) if wanted else cells
    text = _text(cells)
    if wanted == "category" or (wanted is None and cells.dtype == "category"):
        return text.astype("category")
    # Text may hold numbers or dates, and is read as it would be from a text file.
    return TextColumn.of(name, pa.chunked_array(pa.array(text)))


def _without_codes(
    cells: pd.Series, labels: Labels, codes: tuple[str, ...], notes: Notes
) -> pd.Series:
    if not codes:
        return cells
    words = [code.lower() for code in codes]
    coded = cells.isin([value for value, label in labels.items() if label.lower() in words])
    if cells.dtype.kind in "iu":  # as floats, long numbers would equal their neighbours
        coded |= cells.astype(object).isin([Decimal(c) for c in codes if code_numbers([c])])
    elif cells.dtype.kind == "f":
        # A code such as 99.9 must be rounded as the column's own values were.
        coded |= cells.isin(np.array(code_numbers(codes), "f4" if cells.dtype == "f4" else "f8"))
    else:
        coded |= _text(cells).str.lower().isin(words)
    if coded.any():
        notes.say(f'In "{cells.name}", missing codes fill {counted(int(coded.sum()), "cell")}.')
    return cells.mask(coded)


def _use_labels(cells: pd.Series, labels: Labels, wanted: str | None, notes: Notes) -> bool:
    """Labels replace codes when every code has one. 0 and 1 stay, as they need no question."""
    present = set(cells.dropna().unique().tolist()) - {""}
    used = [code for code in labels if code in present]
    if not used:
        return False
    is_no_and_yes, column = present <= {0, 1} and not _reversed(labels), f'Column "{cells.name}"'
    if wanted or (len(used) == len(present) and not is_no_and_yes):
        notes.say(f"{column} shows its value labels. As a number it has the codes.")
        return True
    listing = ", ".join(f"{plain(code)} = {labels[code]}" for code in used[:6])
    if len(used) == len(present):
        notes.say(f"{column} keeps its codes: {listing}.", listing)
    else:
        way_out = "If one means missing, declare it a missing code."
        sentence = f"{column} keeps its codes, as only some have a label: {listing}. {way_out}"
        notes.caution(sentence, listing)
    return False


def _reversed(labels: Labels) -> bool:
    """Whether 0 is called yes, or 1 control, so that the codes would flip the effect's sign."""
    zero, one = (level_key(labels.get(code, "")) for code in (0, 1))
    return bool(re.match(_LABEL_OF_ONE, zero) or re.match(_LABEL_OF_ZERO, one))


def _labelled(cells: pd.Series, labels: Labels) -> pd.Series:
    codes = sorted(set(cells.dropna().unique().tolist()) - {""})
    names = {code: labels.get(code, "").strip() or str(plain(code)) for code in codes}
    uses = Counter(map(level_key, names.values()))
    for code, label in names.items():
        if uses[level_key(label)] > 1:
            names[code] = f"{label} ({plain(code)})"
    return cells.map(names).astype(pd.CategoricalDtype(list(names.values())))


def _widened(cells: pd.Series) -> pd.Series:
    """float64, or int64 for whole numbers without gaps, as a text file would give."""
    if cells.dtype.kind == "f" or cells.isna().all():
        cells = cells.astype("float64")
        whole = ((cells % 1 == 0) & (cells.abs() < 2**53)).all()
        return cells.astype("int64") if whole else cells
    if max(-int(cells.min()), int(cells.max())) >= 2**53:
        return cells
    return cells.astype("float64" if cells.hasnans else "int64")


def _text(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind in "fiuO" and cells.dtype != "str":
        cells = cells.astype(object).map(lambda cell: str(plain(cell)), na_action="ignore")
    text = cells.astype("str").str.strip(PADDING)
    return text.mask(text == "")
