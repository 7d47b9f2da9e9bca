"""Formats that store each column's type: Stata, SPSS, SAS and Parquet."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat

from ahb.errors import InputError
from ahb.tables import limits
from ahb.tables.columns import typed
from ahb.tables.levels import level_key, plain
from ahb.tables.reading.files import FORMAT_NAMES, refusing_damage
from ahb.tables.reading.layout import unique_names
from ahb.tables.reading.notes import Notes, counted
from ahb.tables.reading.options import ReadOptions
from ahb.tables.text import PADDING, TextColumn, code_numbers

Labels = Mapping[Any, str]
Loaded = tuple[pd.DataFrame, Mapping[str, Labels]]
_XPORT_RECORD = 80
_LABEL_OF_ZERO = r"(no|not|non|false|untreated|unexposed|control|comparison|placebo)\b"
_LABEL_OF_ONE = r"(yes|true|treated|treatment|intervention|exposed)\b(?!.*\b(usual|control))"


def read_stored(
    path: Path, name: str, kind: str, options: ReadOptions, notes: Notes
) -> dict[str, TextColumn | pd.Series]:
    notes.say(f"Read as {FORMAT_NAMES[kind]}.")
    with refusing_damage(name, FORMAT_NAMES[kind]):
        if kind == "parquet":
            frame, labels = _parquet(path)
        elif kind == "stata":
            frame, labels = _stata(path)
        else:
            frame, labels = _spss_or_sas(path, kind, options.encoding, notes)
    if frame.empty:
        raise InputError(f'"{name}" has no rows of data. Export it again.')
    names = unique_names([str(label) for label in frame.columns], notes)
    return {
        column: _column(frame.iloc[:, at].rename(column), labels.get(column, {}), options, notes)
        for at, column in enumerate(names)
    }


def _parquet(path: Path) -> Loaded:
    with pq.ParquetFile(path) as file:
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        limits.check_unpacked_size(sum(group.total_byte_size for group in groups))
        table = file.read()
    # Without pandas' metadata a stored index is a column like any other. A gap would turn
    # whole numbers into floats, which cannot hold a long ID.
    frame = table.to_pandas(ignore_metadata=True, types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    described = (table.schema.pandas_metadata or {}).get("columns", [])
    for column in described:  # Parquet itself keeps no categories of numbers
        if column["pandas_type"] == "categorical" and column["field_name"] in frame:
            frame[column["field_name"]] = frame[column["field_name"]].astype("category")
    return frame.rename(columns={"__index_level_0__": "rownames"}), {}


def _stata(path: Path) -> Loaded:
    _, about = pyreadstat.read_dta(path, metadataonly=True, encoding="latin1")
    limits.check_shape(about.number_rows or 0, about.number_columns or 0)
    with pd.read_stata(path, convert_categoricals=False, iterator=True) as reader:
        frame, label_sets = reader.read(), reader.value_labels()
    if len(frame) != about.number_rows:
        raise ValueError(f"{len(frame):,} of {about.number_rows:,} rows are there")
    # Several columns can share a set of labels, and pandas does not say which use which.
    uses = about.variable_to_label
    return frame, {column: label_sets.get(uses[column], {}) for column in uses}


def _spss_or_sas(path: Path, kind: str, encoding: str | None, notes: Notes) -> Loaded:
    read: Any = pyreadstat.read_sav if kind == "spss" else pyreadstat.read_sas7bdat
    with path.open("rb") as file:
        if file.read(6) == b"HEADER":
            read = pyreadstat.read_xport
            if path.stat().st_size % _XPORT_RECORD:
                raise ValueError("its last record is incomplete")
    extra = {"user_missing": True} if kind == "spss" else {}
    _, about = read(path, metadataonly=True, encoding=encoding, **extra)
    limits.check_shape(about.number_rows or 0, about.number_columns)
    frame, _ = read(path, encoding=encoding, row_limit=limits.MAX_ROWS + 1)
    limits.check_shape(*frame.shape)
    for column, ranges in about.missing_ranges.items():
        ends = (dict.fromkeys(str(plain(each[end])) for end in ("lo", "hi")) for each in ranges)
        codes = ", ".join(" to ".join(pair) for pair in ends)
        notes.about("missing").say(f'In "{column}", the file declares {codes} missing.')
    return frame, about.variable_value_labels


def _column(
    cells: pd.Series, labels: Labels, options: ReadOptions, notes: Notes
) -> TextColumn | pd.Series:
    name = str(cells.name)
    wanted, on_labels = options.types.get(name), notes.about("labels")
    if cells.dtype == object and pd.api.types.infer_dtype(cells) == "decimal":
        cells = cells.astype(float)
    cells = _without_codes(typed(cells), labels, options.missing_in(name), notes.about("missing"))
    if labels and wanted in (None, "category") and _use_labels(cells, labels, wanted, on_labels):
        return _labelled(cells, labels)
    is_number = cells.dtype.kind in "iuf"
    if is_number and wanted in (None, "number"):
        return _widened(cells)
    if cells.dtype.kind == "M" and wanted in (None, "date"):
        return cells.dt.as_unit("us")
    if cells.dtype.kind == "b" and wanted in (None, "number"):
        return _widened(cells.astype("Int64")) if wanted else cells
    text = _text(cells)
    if wanted in ("number", "date"):
        return TextColumn.of(name, pa.chunked_array(pa.array(text)))
    is_category = wanted == "category" or (wanted is None and cells.dtype == "category")
    return text.astype("category") if is_category else text


def _without_codes(
    cells: pd.Series, labels: Labels, codes: tuple[str, ...], notes: Notes
) -> pd.Series:
    if not codes:
        return cells
    words = [code.lower() for code in codes]
    coded = cells.isin([value for value, label in labels.items() if label.lower() in words])
    if cells.dtype.kind in "iuf":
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
        notes.say(f"{column} keeps its codes: {listing}.")
    else:
        way_out = "If one means missing, declare it a missing code."
        notes.caution(f"{column} keeps its codes, as only some have a label: {listing}. {way_out}")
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
