"""Writing a file so that a reader, or a crash, finds the old one or the whole new one."""

import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from ahb.errors import InputError

Answer = TypeVar("Answer")
PATIENCE_SECONDS = 3.0
_PAUSE_SECONDS = 0.02


class FileInUseError(InputError, PermissionError):
    """A refusal for the user, and still an OSError for code that can do without the file."""


def patiently(action: Callable[[], Answer], seconds: float | None = None) -> Answer:
    """Try again on PermissionError.

    Windows raises it for a file that another process, such as a virus scanner, has open or is
    replacing, and for the folder that holds it.
    """
    deadline = time.monotonic() + (PATIENCE_SECONDS if seconds is None else seconds)
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(_PAUSE_SECONDS)
    return action()


def move(source: Path, target: Path, refusal: str) -> Path:
    """Rename a file or a folder, over any file at `target`. `refusal` says what then failed."""
    try:
        return patiently(lambda: source.replace(target))
    except PermissionError as error:
        raise FileInUseError(
            f"{refusal}: it is open in another program, or protected. Close it there, and try "
            "again."
        ) from error


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    target = Path(path)
    check_destination(target)
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        move(draft, target, f'Cannot write "{target.name}"')
    finally:
        with suppress(PermissionError):  # it must not hide why the write failed
            draft.unlink(missing_ok=True)


def check_destination(path: Path) -> None:
    if path.is_dir():
        raise InputError(f'Cannot write "{path}": it is a folder. Give a file name.')
    if not path.parent.is_dir():
        raise InputError(f'Cannot write "{path}": the folder "{path.parent}" does not exist.')
