"""One sheet of an Excel or OpenDocument workbook, as columns of text."""

import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import python_calamine as calamine

from ahb.errors import quoted, require_name
from ahb.tables import limits
from ahb.tables.reading.body import columns_of, named_columns
from ahb.tables.reading.files import refusing_damage
from ahb.tables.reading.layout import SAMPLE_ROWS, find_layout
from ahb.tables.reading.notes import Notes, counted
from ahb.tables.reading.options import ReadOptions
from ahb.tables.text import TextColumn

_CAUSES = "cut off, damaged or protected by a password, or have a stray cell far from the table"
_SMALLEST_TABLE = (6, 3)  # rows and columns; a smaller sheet is a cover or notes


def read_workbook(
    path: Path, name: str, options: ReadOptions, notes: Notes
) -> tuple[dict[str, TextColumn], ReadOptions, tuple[str, ...]]:
    with refusing_damage(name, "a workbook", _CAUSES), path.open("rb") as file:
        book = calamine.CalamineWorkbook.from_filelike(file)
        listed = [
            each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        sheets = [each.name for each in listed]
        if options.sheet is None:
            shown = [
                each.name for each in listed if each.visible == calamine.SheetVisibleEnum.Visible
            ]
            sheet = _first_table(book, shown or sheets)
        else:
            sheet = _load(book, _sheet_named(options.sheet, sheets))
        last_row, last_column = sheet.end or (0, 0)
        limits.check_shape(last_row, last_column + 1)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        file.seek(0)
        if file.read(2) == b"PK":
            _caution_unread(path, notes)
    others = [each for each in sheets if each != sheet.name]
    if others and options.sheet is None:
        notes.caution(f'Read the sheet "{sheet.name}". Set the sheet to read {quoted(others)}.')
    else:
        notes.say(f'Read the sheet "{sheet.name}".')
    with suppress(calamine.MergedCellsNotSupported):
        _fill_merged_down(rows, sheet.merged_cell_ranges, notes)

    sample = [list(map(_text, row)) for row in rows[: SAMPLE_ROWS + (options.header_row or 0)]]
    layout = find_layout(sample, options.header_row, f'The sheet "{sheet.name}" of "{name}"', notes)
    body = rows[layout.start :]
    columns = columns_of((list(map(_text, row)) for row in body), len(rows[0]))
    exact = [{_text(c) for c in cells if isinstance(c, float)} for cells in zip(*body, strict=True)]
    options = replace(options, sheet=sheet.name, header_row=layout.header_row)
    return named_columns(columns, layout.header, name, notes, exact), options, tuple(sheets)


def _load(book: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:  # OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _sheet_named(wanted: str, sheets: list[str]) -> str:
    if wanted not in sheets and wanted.isdecimal() and 1 <= int(wanted) <= len(sheets):
        return sheets[int(wanted) - 1]
    require_name(wanted, sheets, "sheet")
    return wanted


def _first_table(book: calamine.CalamineWorkbook, names: list[str]) -> calamine.CalamineSheet:
    small = []
    for name in names:
        sheet = _load(book, name)
        if sheet.height >= _SMALLEST_TABLE[0] and sheet.width >= _SMALLEST_TABLE[1]:
            return sheet
        small.append(sheet)
    return max(small, key=lambda each: each.height * each.width)


def _fill_merged_down(rows: list[list[Any]], merges: list[Any], notes: Notes) -> None:
    """A cell merged over several rows is stored in the first, but is meant for all."""
    filled = 0
    for (top, left), (bottom, _) in merges:
        if top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
            filled += bottom > top
    if filled:
        notes.say(f"Repeated {counted(filled, 'merged cell')} in each row that they span.")


def _text(cell: object) -> str:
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
