"""The process that does jobs. It gets ready, and then reads one from each line of its input."""

import gc
import json
import os
import signal
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import psutil

from ahb.boxes.ready import COMPILING, compile_solvers
from ahb.errors import InputError
from ahb.runs.endings import STOP_SIGNALS
from ahb.runs.rehearsal import rehearse
from ahb.runs.run import Run
from ahb.runs.standby import COMPILED, FREE
from ahb.runs.worker import say_why_if_stopped, work

Order = tuple[Run, str]  # and the kind of job
_MOST_BYTES_KEPT = 250 << 20  # only a process that ends gives all its memory back


def serve() -> None:
    orders, answers = _own_pipes()
    first, compiled = Future[Order](), threading.Event()

    def await_first() -> None:
        if not (line := orders.readline()):
            os._exit(0)  # the server has gone, so nobody waits for the solvers
        first.set_result(_order(line))

    def tell_of_compiling(order: Future[Order]) -> None:
        run, kind = order.result()
        if not compiled.is_set():
            with suppress(OSError, InputError):
                run.job(kind).report(COMPILING, 0)

    def give_way(stage: str, share: float) -> None:
        if first.done():
            raise InterruptedError

    def say(answer: bytes) -> None:
        with suppress(OSError):  # a job outlives its server
            answers.write(answer)

    threading.Thread(target=await_first, daemon=True).start()
    with suppress(Exception):  # a job meets the same fault, and reports it
        compile_solvers(lambda: first.add_done_callback(tell_of_compiling))
        compiled.set()
        say(COMPILED)
        rehearse(give_way)
    gc.freeze()  # or each full collection would walk all that is imported
    at_first = psutil.Process().memory_info().rss
    for run, kind in chain([first.result()], map(_order, orders)):
        _take_on(run, kind)
        this = psutil.Process()
        if this.children() or this.memory_info().rss - at_first > _MOST_BYTES_KEPT:
            break
        say(FREE)


def _take_on(run: Run, kind: str) -> None:
    job = run.job(kind)
    _write_to(job.folder / "log.txt")
    say_why_if_stopped(job)
    work(run, kind)
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    _write_to(Path(os.devnull))  # Windows cannot delete a run whose log is open
    gc.collect()


def _order(line: bytes) -> Order:
    folder, kind = json.loads(line)
    return Run(Path(folder)), kind


def _own_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Out of libraries' reach: one may print, and on Windows some hang while stdin is read."""
    pipes = os.fdopen(os.dup(0), "rb", buffering=0), os.fdopen(os.dup(1), "wb", buffering=0)
    with Path(os.devnull).open("r+b") as nothing:
        for number in (0, 1):
            os.dup2(nothing.fileno(), number)
    return pipes


def _write_to(path: Path) -> None:
    with path.open("wb") as log:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()
            os.dup2(log.fileno(), stream.fileno())


if __name__ == "__main__":
    serve()
