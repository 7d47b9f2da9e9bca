"""Work on many boxes side by side, on as many threads as joblib's `parallel_config` allows."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from joblib import Parallel, delayed

_BATCH = 1024  # fixed, so that the number of threads changes no sum

Answer = TypeVar("Answer")


def in_batches(work: Callable[[slice], Answer], count: int) -> Iterator[Answer]:
    """The answers for each slice of the boxes, in order. There is at least one."""
    parts = [slice(first, first + _BATCH) for first in range(0, max(count, 1), _BATCH)]
    run = Parallel(None if len(parts) > 1 else 1, "threading", return_as="generator", batch_size=1)
    return run(map(delayed(work), parts))
