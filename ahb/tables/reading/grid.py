"""Rows of text, kept by column, and the rows among them that are not data."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ahb.errors import InputError
from ahb.tables import limits
from ahb.tables.reading.layout import excerpt, is_value, is_word, unique_names
from ahb.tables.reading.notes import Notes, counted
from ahb.tables.reading.text_column import PADDING, TextColumn

_CELLS_PER_BATCH = 200_000
_LONGEST_FOOTER = 20
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|mean|average|summe|gesamt(ergebnis|summe)?|totale|totaal|somme)"
    r"( ?\(.*\))?",
    re.IGNORECASE,
)


class Grid:
    """Python strings take ten times the room of Arrow's, so only a batch of them is held."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._rows = 0
        self._batch: list[str] = []
        self._chunks: list[list[pa.Array]] = [[] for _ in range(width)]

    def __len__(self) -> int:
        return self._rows + len(self._batch) // self.width

    def add(self, row: Sequence[str]) -> None:
        if any(row):
            self._batch += row
            if len(self._batch) >= _CELLS_PER_BATCH:
                self._flush()

    def column(self, position: int) -> pa.ChunkedArray:
        self._flush()
        return pa.chunked_array(self._chunks[position], pa.large_string())

    def is_blank(self, position: int) -> bool:
        return not pc.any(pc.not_equal(self.column(position), "")).as_py()

    def named_columns(
        self, header: Sequence[str], name: str, notes: Notes, exact: Sequence[set[str]] = ()
    ) -> dict[str, TextColumn]:
        """Hand over the data rows of every column that has a name or a value."""
        header = [*header, *[""] * self.width][: self.width]
        used = [at for at in range(self.width) if header[at] or not self.is_blank(at)]
        keep = _data_rows([self.column(at) for at in used], [header[at] for at in used], notes)
        if not keep.any():
            raise InputError(
                f'"{name}" has no rows of data below its header. Export it again, or set the '
                "header row."
            )
        names, columns = unique_names(header, notes), {}
        for at in used:
            cells = self.column(at) if keep.all() else self.column(at).filter(keep)
            columns[names[at]] = TextColumn.of(names[at], cells, exact[at] if exact else ())
            self._chunks[at] = []
        return columns

    def _flush(self) -> None:
        if not self._batch:
            return
        self._rows = len(self)
        limits.check_shape(self._rows, self.width)
        cells = pc.utf8_trim(pa.array(self._batch, pa.large_string()), PADDING)
        for position, chunks in enumerate(self._chunks):
            chunks.append(cells.take(np.arange(position, len(cells), self.width)))
        self._batch = []


def _data_rows(columns: list[pa.ChunkedArray], header: list[str], notes: Notes) -> np.ndarray:
    if not columns:
        return np.zeros(0, bool)
    keep = np.zeros(len(columns[0]), bool)
    repeats = np.full(len(keep), any(map(is_word, header)) and len(header) > 1)
    for cells, name in zip(columns, header, strict=True):
        keep |= pc.not_equal(cells, "").to_numpy()
        if repeats.any():
            repeats &= pc.equal(cells, name).to_numpy()
    if (repeats := repeats & keep).any():
        notes.caution(f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header row.")
        keep &= ~repeats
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
