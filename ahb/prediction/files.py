"""A file of new people, read as the run's own file was.

The run gives each covariate its type, so a row comes out the same in a list of any length.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

import pandas as pd

from ahb.errors import InputError, require_name
from ahb.fit.fit import Fit
from ahb.prediction.cells import CovariateReader, stored_type
from ahb.tables.levels import level_key
from ahb.tables.read_options import DECIMAL_MARKS, SEPARATORS
from ahb.tables.reading import Cells, Reading, ReadOptions, check_corrections, read_cells
from ahb.tables.reading.notes import Notes
from ahb.tables.reading.numbers import Numerals, choose_decimal_mark
from ahb.tables.reading.record import ReadingRecord, record_of
from ahb.tables.reading.values import convert_columns
from ahb.tables.text import MISSING_WORDS, TextColumn

_SMALL_FILE_BYTES = 50_000
_HEADER_ROWS_TRIED = 5


def read_people(
    fit: Fit,
    path: str | os.PathLike[str],
    options: ReadOptions | None = None,
    *,
    name: str | None = None,
    id_column: str | None = None,
) -> Reading:
    """`options` are laid over the run's. The ID column, by default the run's, stays as typed."""
    given = options or ReadOptions()
    record = record_of(fit.table) or ReadingRecord(ReadOptions(), (), ())
    asked, id_column = id_column, id_column or fit.study.roles.id_column
    options = _with_inherited(fit, given, record, id_column)
    cells = _cells_with_covariates(fit, path, options, record, name)
    check_corrections(given, cells)
    if asked is not None:
        require_name(asked, cells.columns)
    spelled = _covariates_in(fit, cells)
    if cells.format not in ("text", "workbook") and any(k != v for k, v in spelled.items()):
        # A stored column gets its type as it is read, which needed its name.
        cells = read_cells(path, _for_stored(fit, options, record, spelled), name)
    notes = cells.notes.about("type")
    mark = given.decimal or _decimal_mark(fit, cells, spelled, record)
    options = replace(cells.options, types=options.types, decimal=mark)
    columns = {}
    for column, held in cells.columns.items():
        if covariate := spelled.get(column):
            if covariate != column:
                notes.about("header").say(f'Column "{column}" was taken for "{covariate}".')
            reader = CovariateReader(fit, covariate, column, cells, options, record)
            columns[covariate] = reader.read()
        else:
            columns[column] = _own_column(column, held, options, column == id_column)
    # The other columns are only carried along, so nothing about them needs checking.
    told = (e for e in notes.findings if not e.columns or spelled.keys() & set(e.columns))
    # A row named "Total" is kept if too few rows show that it is one. It would be ranked.
    findings = (replace(e, level="caution") if e.code == "reading.total" else e for e in told)
    table = pd.DataFrame(columns, copy=False)
    return Reading(table, options, tuple(findings), cells.sheets, cells.format)


def _with_inherited(
    fit: Fit, given: ReadOptions, record: ReadingRecord, id_column: str | None
) -> ReadOptions:
    """The run's missing codes hold for the run's columns. A code such as 999 may be a new ID."""
    earlier = record.corrections
    codes = {str(name): earlier.missing_in(str(name)) for name in fit.table.columns}
    codes = {name: each for name, each in codes.items() if each and name != id_column}
    for name, more in given.column_missing.items():
        codes[name] = (*codes.get(name, ()), *more)
    return replace(given, types={**earlier.types, **given.types}, column_missing=codes)


def _for_stored(
    fit: Fit, options: ReadOptions, record: ReadingRecord, spelled: dict[str, str]
) -> ReadOptions:
    types = {k: kind for k, v in spelled.items() if (kind := stored_type(fit, v, record))}
    codes = {k: codes for k, v in spelled.items() if (codes := options.column_missing.get(v))}
    return replace(
        options,
        types={**options.types, **types},
        column_missing={**codes, **options.column_missing},
    )


def _cells_with_covariates(
    fit: Fit,
    path: str | os.PathLike[str],
    options: ReadOptions,
    record: ReadingRecord,
    name: str | None,
) -> Cells:
    """A few rows may not show where the header is, but the covariates' names do."""
    options = _for_stored(fit, options, record, {each: each for each in fit.study.names})
    best, encoding = read_cells(path, options, name), record.corrections.encoding
    # Any bytes pass for Windows-1252, so only the run's correction can tell another code page.
    if encoding and not options.encoding and best.options.encoding == "cp1252":
        with suppress(InputError):
            best = read_cells(path, replace(options, encoding=encoding), name)
            options = replace(options, encoding=encoding)
    for layout in _other_layouts(best, options, Path(path).expanduser()):
        if len(_covariates_in(fit, best)) == len(fit.study.names):
            break
        with suppress(InputError):
            other = read_cells(path, layout, name)
            best = max(best, other, key=lambda cells: len(_covariates_in(fit, cells)))
    return best


def _other_layouts(cells: Cells, given: ReadOptions, path: Path) -> Iterator[ReadOptions]:
    if cells.format not in ("text", "workbook") or path.stat().st_size > _SMALL_FILE_BYTES:
        return
    rows = [given.header_row] if given.header_row is not None else range(1, _HEADER_ROWS_TRIED + 1)
    if cells.format == "text":
        for row, separator in product(rows, given.separator or SEPARATORS):
            yield replace(given, header_row=row, separator=separator)
    else:
        sheets = [given.sheet] if given.sheet else cells.sheets
        for header_row, sheet in product([given.header_row, *rows], sheets):
            yield replace(given, header_row=header_row, sheet=sheet)


def _covariates_in(fit: Fit, cells: Cells) -> dict[str, str]:
    """By the file's column. One may go by its label, or differ in case, if no other does."""
    found = {name: name for name in fit.study.names if name in cells.columns}
    known = set(map(str, fit.table.columns))
    for covariate in fit.study.covariates:
        keys = {level_key(covariate.name), level_key(covariate.label)}
        alike = [name for name in cells.columns if name not in known and level_key(name) in keys]
        if covariate.name not in found and len(alike) == 1:
            found.setdefault(alike[0], covariate.name)
    return found


def _decimal_mark(
    fit: Fit, cells: Cells, spelled: dict[str, str], record: ReadingRecord
) -> str | None:
    """What the file's own numbers show, or else the run's. None if no covariate depends on it."""
    numerals = {
        name: Numerals(column.without(column.among(MISSING_WORDS)))
        for name, column in cells.columns.items()
        if isinstance(column, TextColumn)
    }
    numbers = {k for k, v in spelled.items() if fit.study.covariate(v).kind == "number"}
    voters = {
        name: each
        for name, each in numerals.items()
        if name in numbers or (each.column.kind == "number" and each.are_the_rule)
    }
    notes, shown = cells.notes.about("decimal"), {m for e in voters.values() for m in e.marks_shown}
    mark = cells.options.separator and record.precedent.decimals.get(cells.options.separator)
    if mark and shown <= {mark}:
        notes.say(f"The decimal mark is a {DECIMAL_MARKS[mark]}, as in the run's file.")
        return mark
    with suppress(InputError):
        return choose_decimal_mark(voters.values(), cells.separator, notes)
    needed = [each for name, each in voters.items() if name in numbers or each.marks_shown]
    return choose_decimal_mark(needed, cells.separator, notes)


def _own_column(
    name: str, cells: TextColumn | pd.Series, options: ReadOptions, is_id: bool
) -> pd.Series:
    """It stays as typed where it cannot be read, since nothing is scored from it."""
    if not isinstance(cells, TextColumn):
        return cells
    if not is_id:
        with suppress(InputError):
            return convert_columns({name: cells}, options, None, Notes())[0][name]
    return cells.spread(cells.values)
