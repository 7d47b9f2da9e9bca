"""From a file to a DataFrame, with an account of how it was read."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ahb.errors import CellError, InputError, MatchWarning, likely_meant
from ahb.findings import Finding
from ahb.frozen import FrozenDict
from ahb.tables.labels import with_labels
from ahb.tables.read_options import READ_SPECS, ReadOptions, make_read_options
from ahb.tables.reading.delimited import read_delimited
from ahb.tables.reading.files import FORMAT_NAMES, format_of, refusing_damage, unpacked
from ahb.tables.reading.grid import Workbook
from ahb.tables.reading.notes import Notes
from ahb.tables.reading.record import ReadingRecord, with_record
from ahb.tables.reading.stored import read_stored
from ahb.tables.reading.transport import data_sets
from ahb.tables.reading.values import convert_columns
from ahb.tables.reading.workbook import read_workbook
from ahb.tables.text import TextColumn


@dataclass(frozen=True)
class Reading:
    table: pd.DataFrame  # unique text names, one type per column, and a plain index from 0
    options: ReadOptions  # as resolved: reading again with them gives the same table
    findings: tuple[Finding, ...]
    sheets: tuple[str, ...]
    format: str

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(finding.text for finding in self.findings)

    @property
    def cautions(self) -> tuple[str, ...]:
        """Those of the notes that the user should check."""
        return tuple(finding.text for finding in self.findings if finding.level == "caution")


class Cells(NamedTuple):
    """A file's columns, before those of text are given a type."""

    format: str
    notes: Notes
    columns: Mapping[str, TextColumn | pd.Series]
    options: ReadOptions  # with the layout as it was found
    sheets: tuple[str, ...] = ()
    labels: Mapping[str, str] = FrozenDict()
    value_labels: Mapping[str, Mapping[str, str]] = FrozenDict()  # see `ReadingRecord`

    @property
    def separator(self) -> str | None:
        """Programs write numbers into text columns as they would between commas."""
        return None if self.format == "workbook" else self.options.separator or ","


def read_table(path: str | os.PathLike[str], **options: Any) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Stata, SPSS, SAS or Parquet file. `ReadOptions` lists the options.

    A judgement that should be checked, such as leaving out a row of totals, is a `MatchWarning`.
    A run on the table keeps the options and the notes, and its script reads the file the same way.
    """
    reading = read_file(path, make_read_options(**options))
    for caution in reading.cautions:
        warnings.warn(caution, MatchWarning, stacklevel=2)
    return reading.table


def read_file(
    path: str | os.PathLike[str], options: ReadOptions | None = None, *, name: str | None = None
) -> Reading:
    """Read a file by its content, whatever its extension. Messages call it `name`."""
    corrections = options or ReadOptions()
    cells = read_cells(path, corrections, name)
    check_corrections(cells.options, cells)
    notes = cells.notes.about("type")
    table, options = convert_columns(cells.columns, cells.options, cells.separator, notes)
    if options.separator and options.decimal:
        notes.precedent.decimals[options.separator] = options.decimal
    record = ReadingRecord(
        corrections,
        tuple(notes.findings),
        tuple(table),
        options.decimal or ".",
        value_labels=cells.value_labels,
        precedent=notes.precedent,
    )
    table = with_labels(with_record(table, record), cells.labels)
    return Reading(table, options, record.notes, cells.sheets, cells.format)


def read_cells(path: str | os.PathLike[str], options: ReadOptions, name: str | None) -> Cells:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Give the path of a file to read, not a {type(path).__name__}.")
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises on "~$book.xlsx")
    name, notes = name or path.name, Notes()
    with unpacked(path, name, notes) as source:
        kind = format_of(source, name)
        for option, spec in READ_SPECS.items():
            if not spec.applies_to(kind) and getattr(options, option) is not None:
                lacks = f"which has no {spec.label.lower()} to set. Leave `{option}` out."
                raise InputError(f'"{name}" is {FORMAT_NAMES[kind]}, {lacks}')
        if kind == "text":
            return Cells(kind, notes, *read_delimited(source, name, options, notes))
        if kind == "workbook":
            return Cells(kind, notes, *read_workbook(source, name, options, notes))
        return Cells(kind, notes, *read_stored(source, name, kind, options, notes))


def check_corrections(options: ReadOptions, cells: Cells) -> None:
    names, has_sheets = list(cells.columns), bool(cells.sheets)
    place = f'the sheet "{cells.options.sheet}"' if has_sheets else "the file as it is read"
    other_way = ", or choose another `sheet`" * has_sheets
    if cells.options.separator is not None:
        other_way = ", or check `separator` and `header_row`"
    for option in ("types", "column_missing"):
        for column in getattr(options, option):
            if column not in names:
                raise CellError(
                    f'There is no column "{column}" in {place}, but `{option}` corrects it. '
                    + (likely_meant(column, names) + " Remove that correction").lstrip()
                    + f"{other_way}.",
                    column,
                )


def list_sheets(path: Path, name: str) -> list[str]:
    """What the option `sheet` can choose from, without reading any of them."""
    with unpacked(path, name, Notes()) as source:
        kind = format_of(source, name)
        with refusing_damage(name, FORMAT_NAMES[kind]), source.open("rb") as file:
            if kind == "workbook":
                return Workbook(file).sheets
            return list(data_sets(source)) if kind == "xport" else []
