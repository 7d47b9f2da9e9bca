"""Totals and notes below the data. A row is a total by its numbers, never by its name alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ahb.tables.notation import WRITTEN_NUMBER, matching
from ahb.tables.read_options import DECIMAL_MARKS
from ahb.tables.reading.layout import excerpt, is_value, is_word
from ahb.tables.reading.notes import Notes
from ahb.tables.reading.numbers import Numerals
from ahb.tables.text import TextColumn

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


def without_footer(columns: list[TextColumn], keep: np.ndarray, notes: Notes) -> np.ndarray:
    """The mask of data rows, less those at the end that are none."""
    keep, last = keep.copy(), dict[int, list[str]]()
    for position in np.flatnonzero(keep)[:0:-1][:_LONGEST_FOOTER]:
        row = last[position] = [cells[position] for cells in columns]
        if not _is_note(row, columns) and _summary_name(row, columns) is None:
            break
    for position, row in reversed(last.items()):
        rows, text = keep & (np.arange(len(keep)) <= position), excerpt(row)
        name = _summary_name(row, columns)
        if _is_note(row, columns) or _is_total(row, name, columns, rows):
            notes.caution(f"Skipped a total or a note below the data ({text}).", text)
            keep[position] = False
        elif name is not None:
            is_ordinary = all(each.is_ordinary for each in _evidence(row, columns, rows))
            on_total = notes.about("total")
            (on_total.say if is_ordinary else on_total.caution)(
                f"Kept a row that is named like a total ({text}), as its numbers are not the "
                "totals." + " If it is no data, delete it." * (not is_ordinary),
                text,
            )
    return keep


def _is_unique(cell: str, cells: TextColumn) -> bool:
    return cells.rows_with(cell).sum() == 1


def _is_note(row: list[str], columns: list[TextColumn]) -> bool:
    """A sentence alone in the first column, or a word alone in a column of numbers or of none."""
    filled = [at for at, cell in enumerate(row) if cell]
    if len(row) < 3 or len(filled) > 1:
        return False
    word, cells = row[filled[0]], columns[filled[0]]
    is_misplaced = (filled[0] == 0 and " " in word) or is_value(cells[0])
    is_misplaced |= cells.counts().sum() == 1
    return is_misplaced and is_word(word) and _is_unique(word, cells)


def _summary_name(row: list[str], columns: list[TextColumn]) -> int | None:
    """Where the row has a name such as "Total" that no other row has."""
    named = (at for at, cell in enumerate(row) if _SUMMARY.fullmatch(cell))
    return next((at for at in named if _is_unique(row[at], columns[at])), None)


def _is_total(
    row: list[str], name: int | None, columns: list[TextColumn], rows: np.ndarray
) -> bool:
    """`rows` is a mask of the row itself and the data above it."""
    if name is None:
        # Only sums tell by themselves. This stops at a row's first number that is no total.
        sums = 0
        for each in _evidence(row, columns, rows):
            if not each.is_total:
                return False
            sums += each.is_large_sum
        return rows.sum() > _FEWEST_TO_ADD_UP and sums >= min(2, sum(map(bool, row)))
    names = columns[name]
    subtotals = names.per_row(matching(names.values, "(?is).*(total|summe).*")) & rows
    subtotals[np.flatnonzero(rows)[-1]] = False
    for some in (rows, rows & ~subtotals)[: 1 + subtotals.any()]:
        found = list(_evidence(row, columns, some))
        # Some columns of a real total hold what cannot be checked, such as a weighted rate.
        lead = 2 * sum(each.is_total for each in found) - len(found)
        if lead > 0 or (lead == 0 and any(each.is_large_sum for each in found)):
            return True
    return False


def _evidence(row: list[str], columns: list[TextColumn], rows: np.ndarray) -> Iterator[_Evidence]:
    """For each number of the row that can tell. The decimal mark is not yet known."""
    for cell, cells in zip(row, columns, strict=True):
        if _NUMBER.fullmatch(cell):
            numerals = Numerals(cells.of_rows(rows))
            marks = numerals.marks_shown or (DECIMAL_MARKS if numerals.ambiguous().any() else ".")
            if found := list(filter(None, (_compared(numerals, mark) for mark in marks))):
                yield max(found)


def _compared(numerals: Numerals, mark: str) -> _Evidence | None:
    """The column's last number against the others, allowing for the rounding of both."""
    codes, fits = numerals.column.codes, numerals.fits(mark)
    if not fits[codes[-1]]:
        return None
    values = numerals.column.per_row(numerals.numbers(mark), np.nan)
    values, number = values[:-1][np.isfinite(values[:-1])], float(values[-1])
    if not len(values):  # a column of words can only be counted
        count = (codes[:-1] >= 0).sum()
        return _Evidence(True, False, False) if number == count else None
    if (values == number).all():
        return None
    text = numerals.plain_text(mark)
    point = pc.find_substring(text, ".").to_numpy()
    decimals = np.where((point < 0) | ~fits, 0, pc.binary_length(text).to_numpy() - point - 1)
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
