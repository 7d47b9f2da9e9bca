"""The rows below the header as columns of text, less those that are not data."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ahb.errors import InputError
from ahb.frozen import FrozenDict
from ahb.tables import limits
from ahb.tables.reading.footer import without_footer
from ahb.tables.reading.layout import is_word, unique_names
from ahb.tables.reading.notes import Notes, counted
from ahb.tables.reading.strays import stray_columns
from ahb.tables.text import PADDING, TextColumn

_CELLS_PER_BATCH = 200_000


def gathered(batches: Iterable[Sequence[pa.Array]], width: int) -> list[TextColumn]:
    """Whole columns, as yet unnamed, with each cell trimmed and no blank row."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    rows = 0
    for batch in batches:
        filled = _filled_rows(batch)
        rows += int(filled.sum())
        limits.check_shape(rows, width)
        for chunk, column in zip(chunks, batch, strict=True):
            chunk.append(column if filled.all() else column.filter(filled))
    # Each column's text is let go as soon as its distinct values are known.
    cells = (pa.chunked_array(chunks.pop(0), pa.large_string()) for _ in range(width))
    return [TextColumn.of("", column).trimmed() for column in cells]


def _filled_rows(batch: Sequence[pa.Array]) -> np.ndarray:
    blank = np.ones(len(batch[0]), bool)
    for column in batch:
        if not blank.any():
            break
        blank[blank] = pc.binary_length(pc.utf8_trim(column.filter(blank), PADDING)).to_numpy() == 0
    return ~blank


def columns_of(rows: Iterator[list[str]], width: int) -> list[TextColumn]:
    """Python strings take ten times the room of Arrow's, so only a batch of them is held."""
    batches = iter(lambda: list(islice(rows, 1 + _CELLS_PER_BATCH // width)), [])
    flat = (pa.array(batch, pa.list_(pa.large_string(), width)).values for batch in batches)
    return gathered(([cells[at::width] for at in range(width)] for cells in flat), width)


def named_columns(
    columns: Mapping[int, TextColumn],
    header: list[str],
    name: str,
    notes: Notes,
    exact: Mapping[int, set[str]] = FrozenDict(),
) -> dict[str, TextColumn]:
    """The data rows of the table's columns, which come under their positions in the file."""
    header, on_rows = [*header, *[""] * (max(columns) + 1 - len(header))], notes.about("rows")
    used = {at: cells for at, cells in columns.items() if header[at] or not cells.is_blank}
    strays = stray_columns(used, header, on_rows)
    used = {at: cells for at, cells in used.items() if at not in strays}
    keep = _data_rows(list(used.values()), [header[at] for at in used], on_rows)
    if not keep.any():
        way_out = "Export it again, or set the header row."
        raise InputError(f'"{name}" has no rows of data below its header. {way_out}')
    names = unique_names(["" if at in strays else each for at, each in enumerate(header)], notes)
    kept = ((at, cells.of_rows(keep)) for at, cells in used.items())
    return {
        names[at]: replace(cells, name=names[at], exact=exact.get(at, ()))
        for at, cells in kept
        if header[at] or not cells.is_blank
    }


def _data_rows(columns: list[TextColumn], header: list[str], notes: Notes) -> np.ndarray:
    if not columns:
        return np.zeros(0, bool)
    repeats = np.full(len(columns[0]), any(map(is_word, header)) and len(header) > 1)
    blank = np.ones_like(repeats)  # a row that held only a stray cell
    for cells, name in zip(columns, header, strict=True):
        if repeats.any():
            repeats &= cells.rows_with(unicodedata.normalize("NFC", name))
        if blank.any():
            blank &= cells.codes < 0
    if repeats.any():
        notes.caution(f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header row.")
    return without_footer(columns, ~repeats & ~blank, notes)
