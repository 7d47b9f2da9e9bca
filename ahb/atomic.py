"""Writing a file so that a reader, or a crash, finds the old one or the whole new one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ahb.errors import InputError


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
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def check_destination(path: Path) -> None:
    if path.is_dir():
        raise InputError(f'Cannot write "{path}": it is a folder. Give a file name.')
    if not path.parent.is_dir():
        raise InputError(f'Cannot write "{path}": the folder "{path.parent}" does not exist.')
