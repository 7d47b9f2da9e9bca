"""One sheet of an Excel or OpenDocument workbook, as columns of text."""

import re
import zipfile
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import python_calamine as calamine
from xlsxwriter.utility import xl_col_to_name

from ahb.errors import InputError
from ahb.tables import limits
from ahb.tables.read_options import ReadOptions
from ahb.tables.reading.body import columns_of, named_columns
from ahb.tables.reading.files import refusing_damage
from ahb.tables.reading.grid import Grid, Workbook
from ahb.tables.reading.layout import SAMPLE_ROWS, find_layout
from ahb.tables.reading.notes import Notes, counted
from ahb.tables.reading.sheets import sheet_named, tell_choice
from ahb.tables.reading.strays import without_far_rows
from ahb.tables.text import TextColumn

_CAUSES = "cut off, damaged or protected by a password, or have a stray cell far from the table"
_SMALLEST_TABLE = (6, 3)  # rows and columns; a smaller sheet is a cover or notes


def read_workbook(
    path: Path, name: str, options: ReadOptions, notes: Notes
) -> tuple[dict[str, TextColumn], ReadOptions, tuple[str, ...]]:
    with refusing_damage(name, "a workbook", _CAUSES), path.open("rb") as file:
        book = Workbook(file)
        if options.sheet is None:
            grid = _first_table(book.grid, book.visible or book.sheets)
        else:
            grid = book.grid(sheet_named(options.sheet, book.sheets, "sheet"))
        limits.check_shape(len(grid.rows) - 1, len(grid.columns))
        if book.is_zipped:
            _caution_unread(path, notes.about("sheet"))
    tell_choice(grid.name, book.sheets, "sheet", options.sheet is not None, notes)
    subject = f'The sheet "{grid.name}" of "{name}"'
    if not grid.rows:
        raise InputError(f"{subject} is empty. Choose another.")
    grid = without_far_rows(grid, options.header_row, notes.about("rows"))
    _fill_merged_down(grid, notes.about("sheet"))

    top = max(grid.lines[0], min(options.header_row or 0, grid.lines[-1]))
    sample: list[list[str]] = [[]] * min(top + SAMPLE_ROWS, grid.lines[-1] + 1)
    for line, row in zip(
        grid.lines[: bisect_left(grid.lines, len(sample))], grid.rows, strict=False
    ):
        sample[line] = list(map(_text, row))
    layout = find_layout(sample, options.header_row, subject, notes)
    body = grid.rows[bisect_left(grid.lines, layout.start) :]
    columns = columns_of((list(map(_text, row)) for row in body), len(grid.columns))
    header, exact = [""] * (grid.columns[-1] + 1), {}
    for at, cell in zip(grid.columns, layout.header, strict=False):
        header[at] = cell
    timed = set()
    for at, cells in zip(grid.columns, zip(*body, strict=True), strict=False):
        exact[at] = {_text(cell) for cell in cells if isinstance(cell, float | timedelta)}
        if timedelta in map(type, cells):
            timed.add(at)
    if timed:
        letters = ", ".join(map(xl_col_to_name, sorted(timed)))
        notes.about("dates").say(f"The durations in column {letters} were read as seconds.")
    options = replace(options, sheet=grid.name, header_row=layout.header_row)
    placed = dict(zip(grid.columns, columns, strict=True))
    return named_columns(placed, header, name, notes, exact), options, tuple(book.sheets)


def _first_table(load: Callable[[str], Grid], names: list[str]) -> Grid:
    small = []
    for grid in map(load, names):
        if len(grid.rows) >= _SMALLEST_TABLE[0] and len(grid.columns) >= _SMALLEST_TABLE[1]:
            return grid
        small.append(grid)
    return max(small, key=lambda each: len(each.rows) * len(each.columns))


def _fill_merged_down(grid: Grid, notes: Notes) -> None:
    """A cell merged over several rows is stored in the first, but is meant for all."""
    filled, places = 0, {column: at for at, column in enumerate(grid.columns)}
    for (top, left), (bottom, _) in grid.merges:
        first, end = bisect_left(grid.lines, top), bisect_left(grid.lines, bottom + 1)
        if end - first > 1 and grid.lines[first] == top and left in places:
            for row in grid.rows[first + 1 : end]:
                row[places[left]] = grid.rows[first][places[left]]
            filled += 1
    if filled:
        notes.say(f"Repeated {counted(filled, 'merged cell')} in each row that they span.")


def _text(cell: object) -> str:
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return str(int(cell))
    return cell.value if isinstance(cell, calamine.CellError) else str(cell)


def _caution_unread(path: Path, notes: Notes) -> None:
    """For what a zipped workbook holds that its cells' values miss."""
    with zipfile.ZipFile(path) as archive:

        def holds(parts: str, pattern: bytes) -> bool:
            names = (name for name in archive.namelist() if re.fullmatch(parts, name))
            return any(re.search(pattern, archive.read(name)) for name in names)

        # Libraries that write formulas leave it to the spreadsheet program to work them out.
        is_stale = holds("xl/workbook.xml", b'fullCalcOnLoad="(1|true)"')
        if is_stale and holds("xl/worksheets/.*xml", b"<f[ >]"):
            notes.caution(
                "The workbook has formulas that may never have been calculated, which read as "
                "empty or 0. Open it in a spreadsheet program, recalculate it and save it."
            )
        if holds("content.xml", b'number-rows-spanned="(?!1")'):
            notes.caution(
                "The workbook has cells merged over several rows, which may count for the first "
                "row only. Save it as an Excel file, where they count for each."
            )
