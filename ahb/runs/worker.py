"""Doing one job, and recording how it ended."""

import os
import signal
import time
from contextlib import suppress
from pkgutil import resolve_name

from ahb.errors import InputError
from ahb.runs.endings import STOP_SIGNALS, log_pointer
from ahb.runs.jobs import JOB_KINDS, Job
from ahb.runs.processes import kill_own_children
from ahb.runs.refusals import lack_of_space
from ahb.runs.run import Run
from ahb.wording.options import as_fields

_SECONDS_BETWEEN_REPORTS = 0.2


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
