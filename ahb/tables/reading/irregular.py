"""Text that Arrow cannot split safely: stray quotation marks, and lines of other lengths."""

import csv
from array import array
from collections.abc import Iterable, Iterator

import numpy as np

from ahb.errors import InputError
from ahb.tables.read_options import separator_name
from ahb.tables.reading.body import columns_of
from ahb.tables.reading.layout import excerpt, is_word
from ahb.tables.reading.notes import Notes, counted
from ahb.tables.reading.separator import split_rows
from ahb.tables.reading.shifts import shifted_rows
from ahb.tables.text import PADDING, TextColumn


def numbered_rows(
    lines: Iterable[str], separator: str, notes: Notes
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its first line."""
    latest, warned = "", False
    reader = split_rows(((latest := each) for each in lines), separator)
    while True:
        line = reader.line_num + 1
        try:
            row = next(reader, None)
        except csv.Error as error:
            row = _loosely_split(latest, separator) if reader.line_num == line else None
            if row is None:
                raise InputError(
                    f"Line {line:,} has a quotation mark that is not closed properly, or too long "
                    f"a cell ({error}). The file may be cut off. Correct that line, or set the "
                    "separator."
                ) from None
        if row is None:
            return
        if reader.line_num > line and not warned and (warned := _holds_rows(row, separator)):
            notes.caution(
                f"Lines {line:,} to {reader.line_num:,} were read as one row, as quotation marks "
                "join them. If they are several rows, remove those marks."
            )
        yield line, row


def _loosely_split(line: str, separator: str) -> list[str] | None:
    """A line with text after a closing mark, or with marks escaped as R's write.table does."""
    line = line.replace('\\"', '""')
    try:
        return None if line.count('"') % 2 else next(split_rows([line], separator, strict=False))
    except csv.Error:
        return None


def _holds_rows(row: list[str], separator: str) -> bool:
    """Two stray marks in one column, such as ditto marks, make one cell of the rows between."""
    return any(0 < cell.count(separator) == cell.count("\n") * (len(row) - 1) for cell in row)


def split_irregular(
    rows: Iterable[tuple[int, list[str]]],
    width: int,
    named: int,
    separator: str,
    ends_with_line: bool,
    notes: Notes,
) -> list[TextColumn]:
    """Short rows are padded. One whose values may be in the wrong columns is refused."""
    lines, counts = array("q"), array("q")  # of each row that is kept
    remarks: list[tuple[int, list[str]]] = []  # text, if no more rows follow

    def padded() -> Iterator[list[str]]:
        for line, row in rows:
            if len(row) > width and not _is_blank(row[width:]):
                raise _refusal(line, row, width, separator)
            if not _is_blank(row):
                remarks.append((line, row))
                if len(row) >= (named or width) or not _is_remark(row, width):
                    for number, cells in remarks:
                        lines.append(number)
                        counts.append(len(cells))
                        yield cells[:width] + [""] * (width - len(cells))
                    remarks.clear()

    columns, filled = columns_of(padded(), width), width
    if remarks:
        first, count = excerpt(remarks[0][1]), counted(len(remarks), "line")
        where = f"from line {remarks[0][0]:,} ({first})"
        notes.caution(f"Skipped {count} of text below the table, {where}.", first)
    while filled > named and columns[filled - 1].is_blank:
        filled -= 1
    lengths = np.minimum(counts, filled)
    if (short := lengths < filled).any():
        # Between spaces an empty cell leaves no trace. With no whole row, the header may be wrong.
        shifted = short
        if separator != " " and not short.all():
            shifted = shifted_rows(columns[:filled], lengths)
            is_cut = not (ends_with_line or remarks) and lengths[-1] < np.bincount(lengths).argmax()
            shifted[-1] |= is_cut
        if shifted.any():
            at = int(shifted.argmax())
            row = [cells[at] for cells in columns[: lengths[at]]]
            raise _refusal(lines[at], row, filled, separator)
        notes.caution(
            f"In {counted(int(short.sum()), 'line')} with fewer than {filled:,} cells, from line "
            f"{lines[short.argmax()]:,}, the last cells were read as empty. Check that no other "
            "cell is left out."
        )
    return columns


def _is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip(PADDING)


def _is_remark(row: list[str], width: int) -> bool:
    first = row[0].strip(PADDING)
    is_sentence = " " in first or not first[:1].isalnum() or first.endswith(":")
    return len(row) <= max(1, width // 2) and is_word(first) and is_sentence


def _refusal(line: int, row: list[str], width: int, separator: str) -> InputError:
    cells = f"{counted(len(row), 'cell')} when split at {separator_name(separator)}"
    but = f"the table has {counted(width, 'column')}"
    cause = "A cell that holds the separator needs quotation marks around it"
    if len(row) == width:
        but = "most lines have fewer, and its values seem out of place"
    elif len(row) < width:
        cause = "The file may be cut off, or a cell left out: an empty cell needs its separator too"
    return InputError(
        f"Line {line:,} ({excerpt(row)}) has {cells}, but {but}. {cause}. Correct that line, or "
        "set the separator or the header row."
    )
