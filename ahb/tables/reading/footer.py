"""Totals and notes below the data. A row is a total by its numbers, never by its name alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ahb.tables.notation import WRITTEN_NUMBER
from ahb.tables.read_options import DECIMAL_MARKS
from ahb.tables.reading.layout import excerpt, is_value, is_word
from ahb.tables.reading.notes import Notes
from ahb.tables.reading.numbers import Numerals
from ahb.tables.text import TextColumn, parse_plain

_LONGEST_FOOTER = 20
_FEWEST_TO_ADD_UP = 5  # rows, for a total without a name
_NUMBER = re.compile(WRITTEN_NUMBER)
_SUMMARY = re.compile(
    r"((grand |sub-?)?totals?|sum|mean|average|summe|gesamt(ergebnis|summe)?|totale|totaal|somme"
    r"|mittelwert|moyenne|media|promedio|suma)( ?\(.*\))?[: ]*",
    re.IGNORECASE,
)


class _Evidence(NamedTuple):
    """How one number of a row compares with those above it."""

    is_total: bool  # their sum, their mean or their count
    is_large_sum: bool  # their sum, and beyond the range of any one of them
    is_ordinary: bool  # within their range, and with no more decimals


def without_footer(columns: list[pa.ChunkedArray], keep: np.ndarray, notes: Notes) -> np.ndarray:
    """The mask of data rows, less those at the end that are none."""
    keep, last = keep.copy(), dict[int, list[str]]()
    for position in np.flatnonzero(keep)[:0:-1][:_LONGEST_FOOTER]:
        row = last[position] = [cells[position].as_py() for cells in columns]
        if not _is_note(row, columns) and _summary_name(row, columns) is None:
            break
    for position, row in reversed(last.items()):
        above, text = keep & (np.arange(len(keep)) < position), excerpt(row)
        name = _summary_name(row, columns)
        if _is_note(row, columns) or _is_total(row, name, columns, above):
            notes.caution(f"Skipped a total or a note below the data ({text}).", text)
            keep[position] = False
        elif name is not None:
            is_ordinary = all(each.is_ordinary for each in _evidence(row, columns, above))
            on_total = notes.about("total")
            (on_total.say if is_ordinary else on_total.caution)(
                f"Kept a row that is named like a total ({text}), as its numbers are not the "
                "totals." + " If it is no data, delete it." * (not is_ordinary),
                text,
            )
    return keep


def _is_unique(cell: str, cells: pa.ChunkedArray) -> bool:
    return pc.sum(pc.equal(cells, cell)).as_py() == 1


def _is_note(row: list[str], columns: list[pa.ChunkedArray]) -> bool:
    """A sentence alone in the first column, or a word alone in a column of numbers or of none."""
    filled = [at for at, cell in enumerate(row) if cell]
    if len(row) < 3 or len(filled) > 1:
        return False
    word, cells = row[filled[0]], columns[filled[0]]
    is_misplaced = (filled[0] == 0 and " " in word) or is_value(cells[0].as_py())
    is_misplaced |= pc.sum(pc.not_equal(cells, "")).as_py() == 1
    return is_misplaced and is_word(word) and _is_unique(word, cells)


def _summary_name(row: list[str], columns: list[pa.ChunkedArray]) -> int | None:
    """Where the row has a name such as "Total" that no other row has."""
    named = (at for at, cell in enumerate(row) if _SUMMARY.fullmatch(cell))
    return next((at for at in named if _is_unique(row[at], columns[at])), None)


def _is_total(
    row: list[str], name: int | None, columns: list[pa.ChunkedArray], above: np.ndarray
) -> bool:
    if name is None:
        # Only sums tell by themselves. This stops at a row's first number that is no total.
        sums = 0
        for each in _evidence(row, columns, above):
            if not each.is_total:
                return False
            sums += each.is_large_sum
        return above.sum() >= _FEWEST_TO_ADD_UP and sums >= min(2, sum(map(bool, row)))
    subtotals = pc.match_substring_regex(columns[name], "total|summe", ignore_case=True).to_numpy()
    for rows in (above, above & ~subtotals)[: 1 + (above & subtotals).any()]:
        found = list(_evidence(row, columns, rows))
        # Some columns of a real total hold what cannot be checked, such as a weighted rate.
        lead = 2 * sum(each.is_total for each in found) - len(found)
        if lead > 0 or (lead == 0 and any(each.is_large_sum for each in found)):
            return True
    return False


def _evidence(
    row: list[str], columns: list[pa.ChunkedArray], above: np.ndarray
) -> Iterator[_Evidence]:
    """For each number of the row that can tell. The decimal mark is not yet known."""
    for cell, cells in zip(row, columns, strict=True):
        if _NUMBER.fullmatch(cell):
            chunks = [*cells.filter(above).chunks, pa.array([cell], cells.type)]
            numerals = Numerals(TextColumn.of("", pa.chunked_array(chunks)))
            marks = numerals.marks_shown or DECIMAL_MARKS
            if found := list(filter(None, (_compared(numerals, mark) for mark in marks))):
                yield max(found)


def _compared(numerals: Numerals, mark: str) -> _Evidence | None:
    """The column's last number against the others, allowing for the rounding of both."""
    codes, fits = numerals.column.codes, numerals.fits(mark)
    if not fits[codes[-1]]:
        return None
    text = numerals.plain_text(mark).where(fits, "nan")
    values, number = np.append(parse_plain(text), np.nan)[codes[:-1]], float(text[codes[-1]])
    values = values[np.isfinite(values)]
    if not len(values):  # a column of words can only be counted
        count = (codes[:-1] >= 0).sum()
        return _Evidence(True, False, False) if number == count else None
    if (values == number).all():
        return None
    point = pc.find_substring(pa.array(text), ".").to_numpy()
    decimals = np.where(point < 0, 0, text.str.len() - point - 1)
    own, theirs = decimals[codes[-1]], decimals[codes[:-1][codes[:-1] >= 0]].max()
    is_within = values.min() <= number <= values.max()
    with np.errstate(over="ignore", invalid="ignore"):
        total, mean, spread = values.sum(), values.mean(), values.std()
    exact, rounding = 1e-9 * abs(number), 0.5 * 10.0**-own
    # Among 0 and 1, every value is the mean rounded.
    if is_within and own <= theirs and rounding > spread / 10:
        rounding = 0
    drift = 0 if is_within else 0.5 * 10.0**-theirs * np.sqrt(len(values)) * (theirs > 0)
    is_sum = abs(number - total) <= exact + rounding + drift
    is_mean = abs(number - mean) <= exact + rounding
    is_count = number == len(values) and not is_within
    return _Evidence(
        bool(is_sum or is_mean or is_count),
        bool(is_sum and not is_within),
        bool(is_within and own <= theirs),
    )
