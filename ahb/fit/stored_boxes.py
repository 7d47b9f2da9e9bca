"""Boxes as columns of values, which mean the same whatever the solvers' own layout, and back."""

import numpy as np
import pandas as pd

from ahb.boxes.grid import Grid


def pack_boxes(grid: Grid, boxes: np.ndarray) -> pd.DataFrame:
    p, columns = len(grid.ranks), {}
    for k, ranks in enumerate(grid.ranks):
        values = grid.value[grid.code_start[k] :]
        if ranks:
            observed = boxes[:, k] <= boxes[:, p + k]
            columns[f"{k} low"] = np.where(observed, values[boxes[:, k]], np.nan)
            columns[f"{k} high"] = np.where(observed, values[boxes[:, p + k]], np.nan)
        for name, entry in _switches(grid, k):
            columns[name] = boxes[:, entry] == 1
    return pd.DataFrame(columns)


def unpack_boxes(grid: Grid, frame: pd.DataFrame) -> np.ndarray:
    """Whatever the file holds, every rank is in range: the compiled code does not check."""
    p, boxes = len(grid.ranks), np.zeros((len(frame), grid.switch_start[-1]), np.int32)
    boxes[:, :p], boxes[:, p : 2 * p] = grid.ranks, -1
    for k, ranks in enumerate(grid.ranks):
        if ranks:
            values = grid.value[grid.code_start[k] :][:ranks]
            low, high = (frame[f"{k} {end}"].to_numpy(float) for end in ("low", "high"))
            boxes[:, k] = np.searchsorted(values, low)
            boxes[:, p + k] = (
                np.where(np.isnan(high), 0, np.searchsorted(values, high, "right")) - 1
            )
        for name, entry in _switches(grid, k):
            boxes[:, entry] = frame[name].to_numpy(bool)
    return boxes


def _switches(grid: Grid, k: int) -> list[tuple[str, int]]:
    entries = range(grid.switch_start[k], grid.switch_start[k + 1])
    levels = grid.value[grid.code_start[k] + grid.ranks[k] :]
    return [
        (f"{k} missing" if np.isnan(level) else f"{k} level {int(level)}", entry)
        for entry, level in zip(entries, levels, strict=False)
    ]
