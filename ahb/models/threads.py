"""Model fits side by side, each on one thread, so that the worker count changes no digit."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

Answer = TypeVar("Answer")


def run_fits(fits: Sequence[Callable[[], Answer]], n_jobs: int) -> Iterator[Answer]:
    pools = ThreadpoolController()

    def on_one_thread(fit: Callable[[], Answer]) -> Answer:
        with pools.limit(limits=1, user_api="openmp"):  # OpenMP's limit is per thread
            return fit()

    with pools.limit(limits=1, user_api="blas"):
        run = Parallel(n_jobs, "threading", return_as="generator", batch_size=1)
        yield from run(delayed(on_one_thread)(fit) for fit in fits)
