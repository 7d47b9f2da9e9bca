"""Locks that hold off other threads, jobs, and other servers on the same workspace."""

from pathlib import Path
from typing import Literal

from filelock import FileLock


def lock(root: Path, name: Literal["uploads", "queue", "changes"]) -> FileLock:
    """A thread may take one again, and takes several in the order in which they are listed.

    None lies in a run's folder, which Windows could then not delete.
    """
    return FileLock(root / "queue" / f"{name}.lock", is_singleton=True)
