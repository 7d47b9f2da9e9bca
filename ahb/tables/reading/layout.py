"""Where the table starts in rows of text: its header, and the rows that only describe it."""

import re
import statistics
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from ahb.errors import InputError
from ahb.tables.notation import WRITTEN_DATE, WRITTEN_NUMBER
from ahb.tables.reading.notes import Notes, counted
from ahb.tables.text import MISSING_WORDS, PADDING

SAMPLE_ROWS = 300
Rows = Sequence[Sequence[str]]
VALUE = f"{WRITTEN_NUMBER}|{WRITTEN_DATE}"
_VALUE = re.compile(VALUE)


@dataclass(frozen=True)
class Layout:
    header_row: int  # counting from 1; 0 if there is none
    header: list[str]
    start: int  # how many rows lie above the data


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date, in any convention."""
    return _VALUE.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return bool(cell) and cell.lower() not in MISSING_WORDS and not is_value(cell)


def find_layout(sample: Rows, header_row: int | None, subject: str, notes: Notes) -> Layout:
    rows = [[cell.strip(PADDING) for cell in row] for row in sample]
    if not any(map(any, rows)):
        raise InputError(f"{subject} is empty, or starts with {SAMPLE_ROWS} empty rows. Check it.")
    numeric, guessed, notes = _numeric_columns(rows), header_row is None, notes.about("header")
    if header_row is None:
        header_row = _guess_header_row(rows, numeric)
    if header_row == 0:
        (notes.caution if guessed else notes.say)(
            'No row holds column names, so they are "column 1", "column 2" and so on.'
            + " If one does, set the header row." * guessed
        )
        start = next((at for at, row in enumerate(rows) if not _is_title(row)), 0)
        if start:
            notes.say(f"Skipped {counted(start, 'row')} above the data.")
        return Layout(0, [], start)
    if header_row > len(rows) or not any(rows[header_row - 1]):
        raise InputError(f"Row {header_row:,} is empty, so it cannot be the header. Set another.")
    above = f", below {counted(header_row - 1, 'skipped row')}" * (header_row > 1)
    notes.say(f"The column names are in row {header_row}{above}.")
    start = header_row
    while _describes_columns(rows, start, numeric):
        cells = excerpt(rows[start])
        notes.caution(f"Skipped row {start + 1} ({cells}): it holds units or descriptions.", cells)
        start += 1
    return Layout(header_row, rows[header_row - 1], start)


def unique_names(header: Sequence[str], notes: Notes) -> list[str]:
    """Names as typed, on one line. A repeat gets a number, and a blank its position."""
    typed = [
        unicodedata.normalize("NFC", re.sub(r"\s*[\r\n]\s*", " ", name).strip(PADDING))
        for name in header
    ]
    taken, names, notes = set(typed), dict[str, None](), notes.about("header")
    for position, name in enumerate(typed, 1):
        if not name or name in names:
            stem = candidate = name or f"column {position}"
            copy = 1
            while candidate in taken:
                copy += 1
                candidate = f"{stem} ({copy})"
            if name:
                sentence = f'"{name}" names several columns. The later one is "{candidate}".'
                notes.of(name).caution(sentence)
            taken.add(name := candidate)
        names[name] = None
    return list(names)


def excerpt(row: Sequence[str]) -> str:
    text = ", ".join(cell for cell in row if cell)
    return f'"{text[:60]}{"..." * (len(text) > 60)}"'


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _is_title(row: Sequence[str]) -> bool:
    return _filled(row) <= 1 and not any(map(is_value, row))


def _body(rows: Rows) -> Rows:
    """The later rows, which are data even under a long preamble."""
    filled = [row for row in rows if _filled(row) > 1] or [row for row in rows if any(row)]
    return filled[len(filled) // 2 :][-60:]


def _numeric_columns(rows: Rows) -> set[int]:
    balance: dict[int, int] = {}
    for row in _body(rows):
        for column, cell in enumerate(row):
            balance[column] = balance.get(column, 0) + is_value(cell) - is_word(cell)
    return {column for column, excess in balance.items() if excess > 0}


def _guess_header_row(rows: Rows, numeric: set[int]) -> int:
    """The row above the data that has most words where the data has numbers."""
    usual = statistics.median_low(map(_filled, _body(rows)))
    wide = [(number, row) for number, row in enumerate(rows, 1) if _filled(row) > usual / 2]
    if not numeric:
        return next(number for number, row in wide if _filled(row) >= usual - (not row[0]))
    width = max(map(len, _body(rows)))
    best, best_score, data_rows = 0, (0, False, 0), 0
    for number, row in wide:
        names = [cell for cell in row if cell]
        if not best and len(names) > 2 and names == [str(at) for at in range(len(names))]:
            return number  # as pandas numbers the columns of an array
        telling = [cell for column, cell in enumerate(row) if column in numeric]
        words, values = sum(map(is_word, telling)), sum(map(is_value, telling))
        if values and (not words or data_rows or best_score[0] > words):
            data_rows += _filled(row) >= usual
            if data_rows == 3:
                break
        elif words:
            score = (words, not any(row[width:]), len(set(filter(is_word, row))))
            # Of two equal rows the second holds units, unless a gap makes the first a title.
            after_gap = not data_rows and not any(rows[number - 2])
            if score > best_score or (score == best_score and after_gap):
                best, best_score = number, score
    # The columns with numbers may be the ones without a name, as pandas' index is.
    if not best and not any(map(is_value, wide[0][1])) and _is_unlike_the_rest(wide[0][1], rows):
        return wide[0][0]
    return best


def _describes_columns(rows: Rows, at: int, numeric: set[int]) -> bool:
    if at + 2 >= len(rows) or any(map(is_value, rows[at])):
        return False
    words = sum(is_word(cell) for column, cell in enumerate(rows[at]) if column in numeric)
    return words > 0 and len(numeric) > 1 and _is_unlike_the_rest(rows[at], rows)


def _is_unlike_the_rest(row: Sequence[str], rows: Rows) -> bool:
    return not any(
        cell and cell == other_cell
        for other in rows
        if other is not row and any(map(is_value, other))
        for cell, other_cell in zip(row, other, strict=False)
    )
