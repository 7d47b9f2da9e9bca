"""From a file to a DataFrame, with an account of how it was read."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ahb.errors import CellError, InputError, MatchWarning, likely_meant
from ahb.findings import Finding
from ahb.tables.labels import with_labels
from ahb.tables.reading.delimited import read_delimited
from ahb.tables.reading.files import FORMAT_NAMES, format_of, refusing_damage, unpacked
from ahb.tables.reading.grid import Workbook
from ahb.tables.reading.notes import Notes
from ahb.tables.reading.options import READ_SPECS, ReadOptions, make_read_options
from ahb.tables.reading.record import ReadingRecord, with_record
from ahb.tables.reading.stored import read_stored
from ahb.tables.reading.transport import data_sets
from ahb.tables.reading.values import convert_columns
from ahb.tables.reading.workbook import read_workbook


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
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Give the path of a file to read, not a {type(path).__name__}.")
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises on "~$book.xlsx")
    name, options, notes = name or path.name, options or ReadOptions(), Notes()
    corrections = options
    sheets: tuple[str, ...] = ()
    labels: dict[str, str] = {}
    with unpacked(path, name, notes) as source:
        kind = format_of(source, name)
        for option, spec in READ_SPECS.items():
            if not spec.applies_to(kind) and getattr(options, option) is not None:
                lacks = f"which has no {spec.label.lower()} to set. Leave `{option}` out."
                raise InputError(f'"{name}" is {FORMAT_NAMES[kind]}, {lacks}')
        if kind == "text":
            columns, options = read_delimited(source, name, options, notes)
        elif kind == "workbook":
            columns, options, sheets = read_workbook(source, name, options, notes)
        else:
            columns, options, sheets, labels = read_stored(source, name, kind, options, notes)
    _check_corrections(options, list(columns), bool(sheets))
    # Programs write numbers into text columns as they would between commas.
    separator = None if kind == "workbook" else options.separator or ","
    table, options = convert_columns(columns, options, separator, notes.about("type"))
    record = ReadingRecord(corrections, tuple(notes.findings), tuple(table), options.decimal or ".")
    table = with_labels(with_record(table, record), labels)
    return Reading(table, options, record.notes, sheets, kind)


def _check_corrections(options: ReadOptions, names: list[str], has_sheets: bool) -> None:
    place = f'the sheet "{options.sheet}"' if has_sheets else "the file as it is read"
    other_way = ", or choose another `sheet`" * has_sheets
    if options.separator is not None:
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
