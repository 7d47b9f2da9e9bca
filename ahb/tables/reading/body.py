"""The rows below the header as columns of text, less those that are not data."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ahb.errors import InputError
from ahb.tables import limits
from ahb.tables.reading.layout import excerpt, is_value, is_word, unique_names
from ahb.tables.reading.notes import Notes, counted
from ahb.tables.text import PADDING, TextColumn

_CELLS_PER_BATCH = 200_000
_LONGEST_FOOTER = 20
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|mean|average|summe|gesamt(ergebnis|summe)?|totale|totaal|somme)"
    r"( ?\(.*\))?",
    re.IGNORECASE,
)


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
    columns: list[pa.ChunkedArray],
    header: list[str],
    name: str,
    notes: Notes,
    exact: Sequence[set[str]] = (),
) -> dict[str, TextColumn]:
    """The data rows of every column that has a name or a value."""
    header = [*header, *[""] * len(columns)][: len(columns)]
    used = [at for at, cells in enumerate(columns) if header[at] or not is_blank(cells)]
    keep = _data_rows([columns[at] for at in used], [header[at] for at in used], notes)
    if not keep.any():
        way_out = "Export it again, or set the header row."
        raise InputError(f'"{name}" has no rows of data below its header. {way_out}')
    names = unique_names(header, notes)
    kept = ((at, columns[at] if keep.all() else columns[at].filter(keep)) for at in used)
    return {
        names[at]: TextColumn.of(names[at], cells, exact[at] if exact else ()) for at, cells in kept
    }


def _data_rows(columns: list[pa.ChunkedArray], header: list[str], notes: Notes) -> np.ndarray:
    notes, can_repeat = notes.about("rows"), any(map(is_word, header)) and len(header) > 1
    repeats = np.full(len(columns[0]) if columns else 0, can_repeat)
    for cells, name in zip(columns, header, strict=True):
        if repeats.any():
            repeats &= pc.equal(cells, name).to_numpy()
    if repeats.any():
        notes.caution(f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header row.")
    keep = ~repeats
    for position in np.flatnonzero(keep)[:0:-1][:_LONGEST_FOOTER]:
        row = [cells[position].as_py() for cells in columns]
        if not _is_footer(row, columns):
            break
        notes.caution(f"Skipped a total or a note below the data ({excerpt(row)}).")
        keep[position] = False
    return keep


def _is_footer(row: list[str], columns: list[pa.ChunkedArray]) -> bool:
    filled = [at for at, cell in enumerate(row) if cell]
    label, cells = row[filled[0]], columns[filled[0]]
    if len(row) < 3 or not is_word(label) or pc.sum(pc.equal(cells, label)).as_py() > 1:
        return False
    if len(filled) == 1:
        return filled[0] == 0 and (" " in label or is_value(cells[0].as_py()))
    others_are_values = all(is_value(row[at]) for at in filled[1:])
    return others_are_values and _SUMMARY.fullmatch(label.rstrip(": ")) is not None
