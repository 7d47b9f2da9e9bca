"""Which character separates a text file's cells.

`csv.Sniffer` takes a decimal comma for the separator, and gives up on title rows.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from ahb.tables.read_options import SEPARATORS
from ahb.tables.reading.layout import is_value, is_word


def split_rows(lines: Iterable[str], separator: str, *, strict: bool = True) -> Any:
    """A `csv.reader`. A run of spaces is one separator."""
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The commonest number of cells among the later rows, which a preamble does not reach."""
    widths = [len(row) for row in rows if any(map(str.strip, row))]
    widths = [width for width in widths if width > 1] or [1]
    return Counter(widths[len(widths) // 2 :]).most_common(1)[0][0]


def guess_separator(lines: Sequence[str]) -> str:
    """A tie goes to the character that is rarer inside cells."""
    scores = {separator: _score(lines, separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best][-1] > 0 else ","


def _score(lines: Sequence[str], separator: str) -> tuple[bool, bool, float]:
    """Whether most rows get one width, whether a header has it too, and how clean the cells are."""
    try:
        rows = [row for row in split_rows(lines, separator, strict=False) if any(row)]
    except csv.Error:
        return False, False, 0.0
    width = usual_width(rows)
    regular = [row for row in rows if len(row) == width]
    if width == 1:
        return False, False, 0.0
    share = len(regular) / len(rows)
    first = next(row for row in rows if len(row) > 1 and len(row) >= width - 1)
    has_header = not any(map(is_value, first)) and any(map(is_word, first))
    cells = [cell.strip() for row in islice(reversed(regular), 20) for cell in row]
    clean = sum(map(_is_clean, cells)) / len(cells)
    if separator == " " and clean < 0.5:
        return False, False, 0.01 * share
    # Spaces also split titles and sentences, so they need better evidence than the others.
    weight = 0.8 if separator == " " else 1.0
    has_header = has_header and all(map(_is_clean, first)) and (separator != " " or clean > 0.9)
    return share > 0.5, has_header and share > 0.5, weight * share * (clean + 0.1)


def _is_clean(cell: str) -> bool:
    """Whether a cell shows no sign of being several cells."""
    if re.search(r"[;|\t]|,$", cell):
        return False
    return not re.search(r",\S", cell) or is_value(cell)
