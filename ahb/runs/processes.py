"""Starting a job's process, and finding it again from the record that it was started with."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from pydantic import BaseModel

from ahb.runs.records import write_record

GO = b"go"
_PACKAGE_PARENT = Path(__file__).parents[2]


class Identity(BaseModel):
    """`process.json`. The number alone could be a later process's."""

    pid: int
    born: float
    started: float


def launch(arguments: list[str], folder: Path) -> psutil.Popen:
    """The worker waits for `GO`, so a process that was never recorded does no work."""
    with (folder / "log.txt").open("wb") as log:
        # From there, Python finds this same package even where it is not installed.
        process = psutil.Popen(
            [sys.executable, "-m", "ahb.runs.worker", *arguments],
            cwd=_PACKAGE_PARENT,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
        )
    with process.stdin:
        identity = Identity(pid=process.pid, born=process.create_time(), started=time.time())
        write_record(folder / "process.json", identity.model_dump())
        process.stdin.write(GO)
    return process


def living(identity: Identity | None) -> psutil.Process | None:
    if identity:
        with suppress(psutil.Error):
            process = psutil.Process(identity.pid)
            same = abs(process.create_time() - identity.born) < 2
            if same and process.status() != psutil.STATUS_ZOMBIE:
                return process
    return None


def kill_with_children(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
