"""The process that does jobs. It gets ready, and then reads one from each line of its input."""

import gc
import json
import os
import signal
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name
from typing import BinaryIO

import psutil

from ahb.errors import InputError
from ahb.runs.endings import STOP_SIGNALS, log_pointer
from ahb.runs.jobs import JOB_KINDS, Job
from ahb.runs.processes import kill_own_children
from ahb.runs.refusals import lack_of_space
from ahb.runs.rehearsal import rehearse
from ahb.runs.run import Run
from ahb.runs.standby import COMPILED, FREE
from ahb.wording.options import as_fields

Order = tuple[Run, str]  # and the kind of job
_SECONDS_BETWEEN_REPORTS = 0.2
_MOST_BYTES_KEPT = 250 << 20  # only a process that ends gives all its memory back


def work(run: Run, kind: str) -> None:
    job = run.job(kind)
    last_stage, last_time = "", 0.0

    def progress(stage: str, share: float) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or time.monotonic() - last_time > _SECONDS_BETWEEN_REPORTS:
            last_stage, last_time = stage, time.monotonic()
            with suppress(PermissionError):  # if the file stays in use, the next report will do
                job.report(stage, share)

    try:
        resolve_name(JOB_KINDS[job.task])(run, progress, **job.arguments)
    except InputError as refusal:
        job.end("failed", as_fields(str(refusal)))
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        job.end("failed", lack_of_space(error) or f"The job failed ({cause}). {log_pointer(kind)}")
        raise
    else:
        job.end("done")


def say_why_if_stopped(job: Job) -> None:
    """A shutdown ends the server too, which then cannot record it."""

    def stop(number: int, _frame: object) -> None:
        with suppress(OSError, InputError):
            if job.status().state == "running":
                job.end("failed", STOP_SIGNALS[number])
        kill_own_children()
        os._exit(128 + number)  # a library could swallow an exception

    for number in STOP_SIGNALS:
        signal.signal(number, stop)


def serve() -> None:
    orders, answers = _own_pipes()
    first = Future[Order]()

    def await_first() -> None:
        if not (line := orders.readline()):
            os._exit(0)  # the server has gone, so nobody waits for the solvers
        first.set_result(_order(line))

    def give_way(stage: str, share: float) -> None:
        if first.done():
            raise InterruptedError

    def say(answer: bytes) -> None:
        with suppress(OSError):  # a job outlives its server
            answers.write(answer)

    threading.Thread(target=await_first, daemon=True).start()
    with suppress(Exception):  # a job meets the same fault, and reports it
        rehearse(give_way)
    say(COMPILED)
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
