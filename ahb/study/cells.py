"""Cells: sets of rows with the same value on every covariate, missing included."""

import numpy as np


def cell_numbers(*columns: np.ndarray) -> np.ndarray:
    """Each row's cell, counted from 0. A study's rows are sorted, so a cell's lie together."""
    rows = np.column_stack(columns)
    same = (rows[1:] == rows[:-1]) | (np.isnan(rows[1:]) & np.isnan(rows[:-1]))
    return np.append(0, np.cumsum(~same.all(axis=1)))


def cell_means(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Each cell's mean of a column, or of several. Where its rows agree, that is their value."""
    starts = np.flatnonzero(np.diff(cells, prepend=-1))
    rest = np.add.reduceat(values - values[starts][cells], starts)
    return values[starts] + (rest.T / np.bincount(cells)).T
