"""A paper's tables for a spreadsheet: laid out as in print for Excel, and flat for CSV."""

import re
from typing import Any, BinaryIO

import xlsxwriter

from ahb.exports.sheets import Sheet
from ahb.exports.writers import printable, write_text
from ahb.report.paper import Paper
from ahb.report.printed import PrintedTable
from ahb.wording.text import without_isolates

_NUMBER = re.compile(r"−?\d[\d,]{0,14}(?:\.(\d+))?")
_WIDEST_STUB, _WIDEST_TITLE, _TEXT_WIDTH = 50, 28, 110  # in letters
_LINE_HEIGHT, _TALLEST_ROW = 15, 409  # in points


def flat_sheet(table: PrintedTable) -> Sheet:
    """One header row. The notes follow the table, since its counts need them."""
    titles = (": ".join(filter(None, column)) for column in table.columns)
    rows = [
        [*map(without_isolates, row[:2]), *map(_value, row.cells)]
        for row in table.rows
        if row.cells
    ]
    blank = [None] * len(table.columns)
    rows += [["Note", without_isolates(note), *blank] for note in table.notes]
    return Sheet(
        [table.stub, "Level or statistic", *map(without_isolates, titles)], len(rows), rows
    )


def write_workbook(paper: Paper, file: BinaryIO) -> None:
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for table in paper.tables:
            _write_table(book, table)
        if paper.sections:
            _write_sections(book, paper)


def _value(cell: str) -> str | float | None:
    """A lone number is stored as one."""
    if not _NUMBER.fullmatch(cell):
        return without_isolates(cell) or None
    plain = cell.replace("−", "-").replace(",", "")
    return float(plain) if "." in plain else int(plain)


def _write_table(book: Any, table: PrintedTable) -> None:
    page, last = book.add_worksheet(table.name), len(table.columns)
    head = {"bold": True, "bottom": 1, "text_wrap": True}
    title, stub = book.add_format(head | {"align": "center"}), book.add_format(head)
    labels = [book.add_format({"indent": k, "text_wrap": True}) for k in (0, 1)]
    figure, note = book.add_format({"align": "center"}), book.add_format({"text_wrap": True})
    numbers = [book.add_format({"align": "center", "num_format": f}) for f in ("#,##0", "0.00")]
    body = [row.cells for row in table.rows if row.cells]
    widths = [min(max(len(row.label) for row in table.rows) + 3, _WIDEST_STUB)]
    for own, *cells in zip(table.titles, *body, strict=True):
        widths.append(max(min(len(own), _WIDEST_TITLE), *map(len, cells)) + 3)
    for column, width in enumerate(widths):
        page.set_column(column, column, width)

    write_text(page, 0, 0, printable(table.caption), book.add_format({"bold": True}))
    at, column = 1 + bool(table.spans), 1
    for text, span in table.spans:
        page.merge_range(1, column, 1, column + span - 1, "", title)
        write_text(page, 1, column, text, title)
        column += span
    for column, text in enumerate((table.stub, *table.titles)):
        write_text(page, at, column, printable(text), title if column else stub)
    page.freeze_panes(at + 1, 1)
    page.repeat_rows(1, at)
    page.fit_to_pages(1, 0)
    for row in table.rows:
        at += 1
        write_text(page, at, 0, printable(row.label), labels[row.indented])
        for column, cell in enumerate(row.cells, 1):
            found = _NUMBER.fullmatch(cell)
            # Only counts and SMDs, so that no other figure loses or gains a decimal.
            if found and len(found[1] or "") in (0, 2):
                page.write_number(at, column, _value(cell), numbers[bool(found[1])])
            elif cell:
                write_text(page, at, column, printable(cell), figure)
    for place, text in enumerate(table.notes, at + 2):
        page.merge_range(place, 0, place, last, "", note)
        _write_paragraph(page, place, text, sum(widths), note)


def _write_sections(book: Any, paper: Paper) -> None:
    page = book.add_worksheet("Methods")
    page.set_column(0, 0, _TEXT_WIDTH)
    page.fit_to_pages(1, 0)
    bold, wrapped = book.add_format({"bold": True}), book.add_format({"text_wrap": True})
    lines = [(paper.title, bold)]
    for heading, paragraphs in paper.sections:
        lines += [(heading, bold), *((text, wrapped) for text in paragraphs)]
    for row, (text, style) in enumerate(lines):
        _write_paragraph(page, row, text, _TEXT_WIDTH, style)


def _write_paragraph(page: Any, row: int, text: str, width: float, style: Any) -> None:
    """Excel does not fit a merged row's height to its text."""
    page.set_row(row, min(_LINE_HEIGHT * (1 + len(text) // width), _TALLEST_ROW))
    write_text(page, row, 0, printable(text), style)
