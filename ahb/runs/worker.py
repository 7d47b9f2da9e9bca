"""The job process: `python -m ahb.runs.worker RUN_FOLDER KIND`."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

from ahb.errors import InputError
from ahb.runs.jobs import JOB_KINDS
from ahb.runs.processes import GO
from ahb.runs.refusals import lack_of_space
from ahb.runs.run import Run

_SECONDS_BETWEEN_REPORTS = 0.2


def work(run: Run, kind: str) -> None:
    job = run.job(kind)
    last_stage, last_time = "", 0.0

    def progress(stage: str, share: float) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or time.monotonic() - last_time > _SECONDS_BETWEEN_REPORTS:
            last_stage, last_time = stage, time.monotonic()
            # Windows refuses to replace a file that is being read; the next report will do.
            with suppress(PermissionError):
                job.report(stage, share)

    try:
        resolve_name(JOB_KINDS[kind])(run, progress, **job.arguments)
    except InputError as refusal:
        job.end("failed", str(refusal))
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        details = f"Details are in jobs/{kind}/log.txt, in the run's folder."
        job.end("failed", lack_of_space(error) or f"The job failed ({cause}). {details}")
        raise
    else:
        job.end("done")


if __name__ == "__main__" and sys.stdin.buffer.read() == GO:
    work(Run(Path(sys.argv[1])), sys.argv[2])
