"""Finding a job's process from its record, and ending it."""

import os
import time
from contextlib import suppress

import psutil
from pydantic import BaseModel, Field, FiniteFloat

_SECONDS_TO_DIE = 5


class Identity(BaseModel):
    """`process.json`. The number alone could be a later process's."""

    pid: int = Field(gt=0, lt=2**32)
    born: FiniteFloat
    started: FiniteFloat


def living(identity: Identity | None) -> psutil.Process | None:
    if identity:
        with suppress(psutil.Error):
            process = psutil.Process(identity.pid)
            same = abs(process.create_time() - identity.born) < 2
            if same and is_alive(process):
                return process
    return None


def kill_with_children(process: psutil.Process) -> None:
    """Returns once they have ended, since Windows holds on to their open files until then."""
    family = [process, *_descendants(process)]
    _kill(family)
    deadline = time.monotonic() + _SECONDS_TO_DIE
    while any(map(is_alive, family)) and time.monotonic() < deadline:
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


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
