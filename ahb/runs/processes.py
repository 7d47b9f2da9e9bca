"""Starting a job's process, and finding it again from the record that it was started with."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from pydantic import BaseModel, Field, FiniteFloat

from ahb.runs.records import write_record

GO = b"go"
_PACKAGE_PARENT = Path(__file__).parents[2]
_SECONDS_TO_DIE = 5


class Identity(BaseModel):
    """`process.json`. The number alone could be a later process's."""

    pid: int = Field(gt=0, lt=2**32)
    born: FiniteFloat
    started: FiniteFloat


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
            # Ctrl+C then reaches only the server, which records why it stops its jobs.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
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
            if same and _is_alive(process):
                return process
    return None


def kill_with_children(process: psutil.Process) -> None:
    """Returns once they have ended, since Windows holds on to their open files until then."""
    family = [process, *_descendants(process)]
    _kill(family)
    deadline = time.monotonic() + _SECONDS_TO_DIE
    while any(map(_is_alive, family)) and time.monotonic() < deadline:
        time.sleep(0.01)


def kill_own_children() -> None:
    _kill(_descendants(psutil.Process()))


def is_own_child(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.ppid() == os.getpid()
    return False


def _descendants(process: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        return process.children(recursive=True)
    return []


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
