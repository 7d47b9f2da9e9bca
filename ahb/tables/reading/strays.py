"""Cells that lie apart from the table, such as a remark or a slip of the keyboard."""

import statistics
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

from ahb.tables.reading.grid import Grid
from ahb.tables.reading.layout import SAMPLE_ROWS, excerpt
from ahb.tables.reading.notes import Notes, counted
from ahb.tables.text import TextColumn

_FAR_ROWS = 10  # empty ones in between
_FEW = 5  # rows that a remark can take


def without_far_rows(grid: Grid, header_row: int | None, notes: Notes) -> Grid:
    """Rows beyond a long gap go if they fill few of the table's columns."""
    cuts = [0, *(np.flatnonzero(np.diff(grid.lines) > _FAR_ROWS) + 1).tolist(), len(grid.lines)]
    blocks = [range(start, end) for start, end in pairwise(cuts)]
    if len(blocks) == 1:
        return grid
    sample = [grid.rows[at] for at in max(blocks, key=len)[:SAMPLE_ROWS]]
    usual = statistics.median_low(len(row) - row.count("") for row in sample)
    ours = [at for at in range(len(grid.columns)) if sum(row[at] != "" for row in sample) > 1]

    def is_slight(block: range) -> bool:
        most = usual / 2 if len(block) <= _FEW else min(1, usual / 2)
        filled = (sum(grid.rows[at][k] != "" for k in ours) for at in block)
        return len(block) < len(sample) and all(count <= most for count in filled)

    far = {
        at
        for block in blocks
        if is_slight(block)
        for at in block
        if grid.lines[at] + 1 != header_row
    }
    cells = [
        (xl_rowcol_to_cell(grid.lines[at], column), str(cell))
        for at in sorted(far)
        for column, cell in zip(grid.columns, grid.rows[at], strict=True)
        if cell != ""
    ]
    if not cells:
        return grid
    text, where = excerpt([cell for _, cell in cells]), "in" if len(cells) == 1 else "from"
    count = counted(len(cells), "cell")
    notes.caution(f"Skipped {count} far from the table, {where} {cells[0][0]} ({text}).", text)
    kept = [at for at in range(len(grid.rows)) if at not in far]
    return replace(grid, rows=[grid.rows[at] for at in kept], lines=[grid.lines[at] for at in kept])


def stray_columns(columns: Mapping[int, TextColumn], header: list[str], notes: Notes) -> set[int]:
    """Those with only a name or only a few cells, and an empty column between them and the rest."""
    if not columns or max(columns) - min(columns) < len(columns):
        return set()
    runs: list[list[int]] = []
    for at in columns:
        if at - 1 not in columns:
            runs.append([])
        runs[-1].append(at)

    def is_slight(at: int) -> bool:
        count = columns[at].counts().sum()
        return count == 0 or (not header[at] and count <= min(_FEW, len(columns[at]) / 4))

    strays = [at for run in runs if all(map(is_slight, run)) for at in run]
    if len(strays) == len(columns):
        return set()
    for at in strays:
        cells = columns[at]
        text = excerpt([header[at], *cells.values[cells.codes[cells.codes >= 0]]])
        sentence = f"Skipped column {xl_col_to_name(at)}, which lies apart from the table ({text})."
        notes.caution(sentence, text)
    return set(strays)
