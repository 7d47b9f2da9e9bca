"""A workbook's sheets without their empty rows and columns."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

import python_calamine as calamine

from ahb.tables.reading.gaps import closed_in_excel, closed_in_opendocument


@dataclass(frozen=True)
class Grid:
    name: str
    rows: list[list[Any]]
    lines: list[int]  # where each row lies in the sheet, from 0
    columns: list[int]  # and each column
    merges: list[tuple[tuple[int, int], tuple[int, int]]]  # corners, as they lie in the sheet


class Workbook:
    def __init__(self, file: BinaryIO) -> None:
        self.is_zipped = file.read(2) == b"PK"
        self._file = file
        source, self._lines = (self.is_zipped and closed_in_opendocument(file)) or (file, [])
        source.seek(0)
        self._book = calamine.CalamineWorkbook.from_filelike(source)
        listed = [
            s for s in self._book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        self.sheets = [each.name for each in listed]
        self.visible = [s.name for s in listed if s.visible == calamine.SheetVisibleEnum.Visible]

    def grid(self, name: str) -> Grid:
        book, lines, columns = self._book, None, None
        if self._lines:
            lines = self._lines[book.sheet_names.index(name)]
        elif self.is_zipped and (closed := closed_in_excel(self._file, name)):
            source, lines, columns = closed
            book = calamine.CalamineWorkbook.from_filelike(source)
        sheet, merges = None, []
        with suppress(calamine.MergedCellsNotSupported):  # OpenDocument
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            merges = sheet.merged_cell_ranges
        sheet = sheet or book.get_sheet_by_name(name, load_merged_cells=False)
        laid_out: Iterator[Any] = sheet.iter_rows(preserve_errors=True)
        rows = {
            lines[at] if lines else at: row
            for at, row in enumerate(laid_out)
            if row.count("") < len(row)
        }
        left = sheet.start[1] if sheet.start else 0
        used = [at for at in range(sheet.width) if any(row[at] != "" for row in rows.values())]
        if len(used) < sheet.width:
            rows = {line: [row[at] for at in used] for line, row in rows.items()}
        places = [columns[left + at] if columns else left + at for at in used]
        return Grid(name, list(rows.values()), list(rows), places, merges)
