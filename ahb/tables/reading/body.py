"""The rows below the header as columns of text, less those that are not data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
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


def gathered(batches: Iterable[Sequence[pa.Array]], width: int) -> list[pa.ChunkedArray]:
    """Whole columns, with each cell trimmed and no blank row."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    rows = 0
    for batch in batches:
        cells = [pc.utf8_trim(column, PADDING) for column in batch]
        filled = reduce(pc.or_, (pc.not_equal(column, "") for column in cells))
        rows += filled.true_count
        limits.check_shape(rows, width)
        for chunk, column in zip(chunks, cells, strict=True):
            chunk.append(column.filter(filled) if filled.false_count else column)
    return [pa.chunked_array(chunk, pa.large_string()) for chunk in chunks]


def columns_of(rows: Iterator[list[str]], width: int) -> list[pa.ChunkedArray]:
    """Python strings take ten times the room of Arrow's, so only a batch of them is held."""
    batches = iter(lambda: list(islice(rows, 1 + _CELLS_PER_BATCH // width)), [])
    flat = (pa.array(batch, pa.list_(pa.large_string(), width)).values for batch in batches)
    return gathered(([cells[at::width] for at in range(width)] for cells in flat), width)


def is_blank(cells: pa.ChunkedArray) -> bool:
    return not pc.any(pc.not_equal(cells, "")).as_py()


def named_columns(
    columns: Mapping[int, pa.ChunkedArray],
    header: list[str],
    name: str,
    notes: Notes,
    exact: Mapping[int, set[str]] = FrozenDict(),
) -> dict[str, TextColumn]:
    """The data rows of the table's columns, which come under their positions in the file."""
    header, on_rows = [*header, *[""] * (max(columns) + 1 - len(header))], notes.about("rows")
    used = {at: cells for at, cells in columns.items() if header[at] or not is_blank(cells)}
    strays = stray_columns(used, header, on_rows)
    used = {at: cells for at, cells in used.items() if at not in strays}
    keep = _data_rows(list(used.values()), [header[at] for at in used], on_rows)
    if not keep.any():
        way_out = "Export it again, or set the header row."
        raise InputError(f'"{name}" has no rows of data below its header. {way_out}')
    names = unique_names(["" if at in strays else each for at, each in enumerate(header)], notes)
    kept = ((at, cells if keep.all() else cells.filter(keep)) for at, cells in used.items())
    return {
        names[at]: TextColumn.of(names[at], cells, exact.get(at, ()))
        for at, cells in kept
        if header[at] or not is_blank(cells)
    }


def _data_rows(columns: list[pa.ChunkedArray], header: list[str], notes: Notes) -> np.ndarray:
    if not columns:
        return np.zeros(0, bool)
    repeats = np.full(len(columns[0]), any(map(is_word, header)) and len(header) > 1)
    blank = np.ones_like(repeats)  # a row that held only a stray cell
    for cells, name in zip(columns, header, strict=True):
        if repeats.any():
            repeats &= pc.equal(cells, name).to_numpy()
        if blank.any():
            blank &= pc.equal(cells, "").to_numpy()
    if repeats.any():
        notes.caution(f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header row.")
    return without_footer(columns, ~repeats & ~blank, notes)
