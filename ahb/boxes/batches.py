"""Work on many boxes side by side, on as many threads as joblib's `parallel_config` allows."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
from joblib import Parallel, delayed
from scipy.spatial import KDTree

_BATCH = 1024  # fixed, so that the number of threads changes no sum
_MOST_DIMENSIONS = 10

Answer = TypeVar("Answer")


def nearby_order(places: np.ndarray) -> np.ndarray:
    """An order in which each line is like the last, so that its rows are still in the CPU cache."""
    if len(places) <= _BATCH:
        return np.arange(len(places))
    spread = places[:: len(places) // _BATCH].std(axis=0)
    return KDTree(places[:, np.argsort(-spread, kind="stable")[:_MOST_DIMENSIONS]]).indices


def in_batches(work: Callable[[np.ndarray], Answer], order: np.ndarray) -> Iterator[Answer]:
    """The answers for each stretch of `order`. There is at least one."""
    parts = np.split(order, range(_BATCH, len(order), _BATCH))
    run = Parallel(None if len(parts) > 1 else 1, "threading", return_as="generator", batch_size=1)
    return run(map(delayed(work), parts))


def line_by_line(work: Callable[[np.ndarray], np.ndarray], order: np.ndarray) -> np.ndarray:
    """For work that gives a line for each box. The lines come in the boxes' own order."""
    return np.concatenate(list(in_batches(work, order)))[np.argsort(order)]
