"""Lines with another number of cells than the table has columns."""

from array import array
from collections.abc import Iterable

import numpy as np

from ahb.errors import InputError
from ahb.tables.reading.grid import Grid
from ahb.tables.reading.layout import excerpt, is_word
from ahb.tables.reading.notes import Notes, counted
from ahb.tables.reading.options import separator_name
from ahb.tables.reading.shifts import doubtful_rows
from ahb.tables.reading.text_column import PADDING


def fill_grid(
    grid: Grid,
    rows: Iterable[tuple[int, list[str]]],
    named: int,
    separator: str,
    ends_with_line: bool,
    notes: Notes,
) -> None:
    """Add numbered rows, or refuse one whose values may be in the wrong columns."""
    width = grid.width
    short = array("q")  # of each row that was padded: its position, its line and its length
    remarks: list[tuple[int, list[str]]] = []  # text, if no more rows follow

    def pad(line: int, row: list[str]) -> None:
        short.extend((len(grid), line, len(row)))
        grid.add(row + [""] * (width - len(row)))

    for line, row in rows:
        if len(row) != width or remarks:
            if _is_blank(row):
                continue
            if not _is_blank(row[width:]):
                raise _refusal(line, row, width, separator)
            if len(row) < (named or width) and _is_remark(row, width):
                remarks.append((line, row))
                continue
            for remark in remarks:
                pad(*remark)
            remarks.clear()
            if len(row) < width:
                pad(line, row)
                continue
            del row[width:]
        grid.add(row)
    if remarks:
        notes.caution(
            f"Skipped {counted(len(remarks), 'line')} of text below the table, from line "
            f"{remarks[0][0]:,} ({excerpt(remarks[0][1])})."
        )
    if short:
        padded = np.asarray(short).reshape(-1, 3)
        _check_padded(grid, padded, named, separator, ends_with_line or bool(remarks), notes)


def _check_padded(
    grid: Grid, padded: np.ndarray, named: int, separator: str, ends_with_line: bool, notes: Notes
) -> None:
    width = grid.width
    while width > named and grid.is_blank(width - 1):
        width -= 1
    positions, lines, counts = padded[padded[:, 2] < width].T
    if not len(positions):
        return
    columns = [grid.column(at) for at in range(width)]
    lengths = np.full(len(grid), width)
    lengths[positions] = counts
    # Between spaces an empty cell leaves no trace, and with no whole row a name may be too many.
    if separator == " " or len(positions) == len(grid):
        doubtful = lengths < width
    else:
        doubtful = doubtful_rows(columns, lengths)
        doubtful[-1] |= not ends_with_line and lengths[-1] < np.bincount(lengths).argmax()
    if doubtful.any():
        position = int(doubtful.argmax())
        row = [cells[position].as_py() for cells in columns[: lengths[position]]]
        found = lines[positions == position]
        raise _refusal(int(found[0]) if len(found) else None, row, width, separator)
    notes.caution(
        f"In {counted(len(lines), 'line')} with fewer than {width:,} cells, from line "
        f"{lines[0]:,}, the last cells were read as empty. Check that no other cell is left out."
    )


def _is_blank(cells: list[str]) -> bool:
    return not any(cell.strip(PADDING) for cell in cells)


def _is_remark(row: list[str], width: int) -> bool:
    first = row[0].strip(PADDING)
    is_sentence = " " in first or not first[:1].isalnum() or first.endswith(":")
    return len(row) <= max(1, width // 2) and is_word(first) and is_sentence


def _refusal(line: int | None, row: list[str], width: int, separator: str) -> InputError:
    subject = f"{f'Line {line:,}' if line else 'A line'} ({excerpt(row)})"
    cells = f"{counted(len(row), 'cell')} when split at {separator_name(separator)}"
    but = f"the table has {counted(width, 'column')}"
    if len(row) == width:
        but = "most lines have fewer, and its values seem out of place"
    cause = (
        "The file may be cut off, or a cell left out: an empty cell needs its separator too"
        if len(row) < width
        else "A cell that holds the separator needs quotation marks around it"
    )
    return InputError(
        f"{subject} has {cells}, but {but}. {cause}. Correct that line, or set the separator or "
        "the header row."
    )
