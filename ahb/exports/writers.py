"""A sheet as CSV or as an Excel workbook, in which text stays text and numbers stay exact."""

import csv
import io
import math
import re
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import pandas as pd
import xlsxwriter

from ahb.errors import InputError
from ahb.exports.sheets import Sheet
from ahb.roles import one_line

EXCEL_ROWS = 1_048_575  # below the header
EXCEL_COLUMNS = 16_384
EXCEL_CHARACTERS = 32_767
_EXCEL_DIGITS = 15
_FIRST_EXCEL_YEAR = 1901  # its calendar is wrong in 1900, and has nothing before
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
# Office draws an isolate as a box, and a left-to-right mark does its job. XML refuses the others.
_FOR_OFFICE = {0x2068: "\u200e", 0x2069: "\u200e", 0xFFFE: " ", 0xFFFF: " "}


def printable(text: str) -> str:
    """On one line, and without the characters that would break a document."""
    return one_line(text.translate(_FOR_OFFICE))


def write_csv(sheet: Sheet, file: BinaryIO) -> None:
    """UTF-8 with a byte-order mark, without which Excel misreads accents."""
    text = io.TextIOWrapper(file, "utf-8-sig", errors="backslashreplace", newline="")
    try:
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        for row in chain([sheet.header], sheet.rows):
            writer.writerow([cell if type(cell) is float else _csv_cell(cell) for cell in row])
    finally:
        text.detach()


def _csv_cell(cell: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
    return str(cell) if isinstance(cell, pd.Timestamp) else cell


def write_excel(sheet: Sheet, file: BinaryIO) -> None:
    for count, most, what in (
        (sheet.length, EXCEL_ROWS, "rows"),
        (len(sheet.header), EXCEL_COLUMNS, "columns"),
    ):
        if count > most:
            raise InputError(
                f"This table has {count:,} {what}, and Excel holds {most:,}. Export it as CSV."
            )
    with (
        TemporaryDirectory() as scratch,
        xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch}) as book,
    ):
        book.use_zip64()
        page = book.add_worksheet("AHB")
        page.freeze_panes(1, 0)
        page.set_row(0, None, book.add_format({"bold": True}))
        for column, name in enumerate(sheet.header):
            page.set_column(column, column, min(max(len(name) + 3, 18), 40))
        dates = [book.add_format({"num_format": f"yyyy-mm-dd{t}"}) for t in ("", " hh:mm:ss")]
        for row, cells in enumerate(chain([sheet.header], sheet.rows)):
            for column, cell in enumerate(cells):
                if cell is not None:
                    _write_cell(page, row, column, cell, dates)


class _Exact(float):
    """XlsxWriter writes 16 digits, and some numbers need 17 to stay on their side of a bound."""

    def __format__(self, spec: str) -> str:
        return repr(float(self)).upper()


def _write_cell(page: Any, row: int, column: int, cell: Any, dates: list[Any]) -> None:
    """What Excel would change, such as a long ID or a time zone, is written as text."""
    if isinstance(cell, bool):
        page.write_boolean(row, column, cell)
    elif isinstance(cell, float) and math.isfinite(cell):
        page.write_number(row, column, _Exact(cell))
    elif isinstance(cell, int) and abs(cell) < 10**_EXCEL_DIGITS:
        page.write_number(row, column, cell)
    elif isinstance(cell, pd.Timestamp) and _fits_excel(cell):
        page.write_datetime(row, column, cell.to_pydatetime(), dates[cell != cell.normalize()])
    else:
        write_text(page, row, column, str(cell))


def _fits_excel(time: pd.Timestamp) -> bool:
    whole_second = not (time.microsecond or time.nanosecond)
    return time.tz is None and whole_second and time.year >= _FIRST_EXCEL_YEAR


def write_text(page: Any, row: int, column: int, text: str, *style: Any) -> None:
    if len(text) > EXCEL_CHARACTERS:
        raise InputError(
            f"Row {row + 1:,}, column {column + 1:,} has {len(text):,} characters, and an Excel "
            f"cell holds {EXCEL_CHARACTERS:,}. Export the table as CSV."
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        page.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        page.write_string(row, column, text, *style)
