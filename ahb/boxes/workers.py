"""Spreading units over threads, processes or a Dask cluster, always through joblib."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs, parallel_config

from ahb.boxes.ladder import Solved
from ahb.boxes.problem import Problem
from ahb.errors import InputError

_CONNECT_SECONDS = 10
_LARGEST_CHUNK = 1024
_CHUNKS_PER_WORKER = 12


@dataclass(frozen=True, eq=False)
class _Scattered:
    """Keeps the problem in one piece: Dask would take a tuple apart and send it with each task."""

    problem: Problem


@dataclass(frozen=True)
class Workers:
    scattered: _Scattered
    n_jobs: int
    on_cluster: bool

    def solve(
        self,
        solver: Callable[..., Solved],
        focal: np.ndarray,
        start: Solved | None,
        *options: Any,
        processes: bool = False,
        report: Callable[[float], None] = lambda share: None,
    ) -> Solved:
        """Call `solver(problem, units, [start,] *options)` on chunks, and join the answers.

        No unit's answer depends on its chunk, so neither does the result on the workers.
        """
        chunks = _CHUNKS_PER_WORKER * effective_n_jobs(self.n_jobs)
        size = max(1, min(_LARGEST_CHUNK, len(focal) // chunks))
        parts = [slice(first, first + size) for first in range(0, len(focal), size)]
        backend = None if self.on_cluster else "loky" if processes else "threading"
        run = Parallel(self.n_jobs, backend, return_as="generator", batch_size=1, mmap_mode="c")
        chunked = ((focal[part], start.take(part)) if start else (focal[part],) for part in parts)
        task = delayed(_unwrap_and_solve)
        tasks = (task(solver, self.scattered, *chunk, *options) for chunk in chunked)
        answers = []
        for answer in run(tasks):
            answers.append(answer)
            report(len(answers) / len(parts))
        return Solved(*map(np.concatenate, zip(*answers, strict=True)))


def _unwrap_and_solve(
    solver: Callable[..., Solved], scattered: _Scattered, *arguments: Any
) -> Solved:
    return solver(scattered.problem, *arguments)


@contextmanager
def start_workers(problem: Problem, n_jobs: int, scheduler: str | None) -> Iterator[Workers]:
    scattered = _Scattered(problem)
    if scheduler is None:
        yield Workers(scattered, n_jobs, on_cluster=False)
        return
    with connect(scheduler) as client, parallel_config("dask", client=client, scatter=[scattered]):
        yield Workers(scattered, n_jobs, on_cluster=True)


@contextmanager
def connect(scheduler: str) -> Iterator[Any]:
    """A client of a Dask cluster that has a worker, or a refusal."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            'A scheduler needs the dask extra. Install it with: pip install ".[dask]"'
        ) from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f'No Dask scheduler answers at "{scheduler}": {error}') from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise InputError(f'The Dask scheduler at "{scheduler}" has no workers.') from error
        yield client
