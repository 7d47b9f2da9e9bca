"""From lines to numbered rows, whatever their quotation marks."""

import csv
from collections.abc import Iterable, Iterator

from ahb.errors import InputError
from ahb.tables.reading.notes import Notes
from ahb.tables.reading.separator import split_rows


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
