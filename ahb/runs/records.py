"""Small JSON files that one process writes while another reads."""

import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from ahb.atomic import atomic_write, move, patiently
from ahb.errors import InputError
from ahb.roles import Roles
from ahb.settings import Settings
from ahb.tables.read_options import ReadOptions

RECORD_FORMAT = 1  # of run.json and upload.json; a record without a number is in format 1
ITEM_ID = "[0-9a-f]{32}"
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
Shape = TypeVar("Shape")
_READING_PATIENCE_SECONDS = 0.5
# Every system can give these in local time.
_EARLIEST, _LATEST = datetime(1971, 1, 1, tzinfo=UTC), datetime(3000, 1, 1, tzinfo=UTC)


def write_record(path: Path, record: dict[str, Any]) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps(record).encode())


def load_record(path: Path, shape: type[Shape]) -> Shape | None:
    """None if it has not been written. A ValueError if it is damaged, or has another shape."""
    try:
        stored = json.loads(patiently(path.read_bytes, _READING_PATIENCE_SECONDS))
    except FileNotFoundError:
        return None
    except (IsADirectoryError, RecursionError) as error:
        raise ValueError(error) from error
    return _adapter(shape).validate_python(stored)


def record_or_none(path: Path, shape: type[Shape]) -> Shape | None:
    """A damaged record counts as absent, so that it stops no page."""
    try:
        return load_record(path, shape)
    except (ValueError, OSError):
        return None


def read_record(path: Path) -> dict[str, Any]:
    """Empty if it has not been written yet, or is damaged."""
    return record_or_none(path, dict) or {}


def is_damaged(path: Path, shape: type) -> bool:
    try:
        load_record(path, shape)
    except (ValueError, OSError):
        return True
    return False


def remove_record(path: Path) -> None:
    patiently(lambda: path.unlink(missing_ok=True))


def set_aside(path: Path) -> None:
    """Before a damaged record is replaced: what is left of it may be someone's notes."""
    kept = path.with_suffix(f".{secrets.token_hex(4)}.damaged")
    move(path, kept, f'Cannot replace "{path.name}"')


class ItemRecord(BaseModel):
    """A run's `run.json`, or an upload's `upload.json`."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    format: int = 1
    name: str
    created: AwareDatetime = Field(gt=_EARLIEST, lt=_LATEST)
    author: str | None = None  # the browser that made it
    upload: str | None = None  # a run's, if it has a `Request`
    timing_confirmed: bool = False  # a run's author said that its covariates came before treatment
    example: str | None = None  # an upload's source, if that is not a file as it came
    saved_run: bool = False
    damaged: bool = False

    @classmethod
    def read(cls, path: Path) -> Self:
        """A damaged one keeps the fields that are whole. Without its author, it is the owner's."""
        stored = read_record(path)
        try:
            return cls.model_validate(stored)
        except ValidationError as error:
            broken = {each["loc"][0] for each in error.errors()}
        whole = {key: value for key, value in stored.items() if key not in broken}
        stand_ins = {"name": "Damaged record", "created": _last_written(path.parent)}
        return cls.model_validate(stand_ins | whole | {"damaged": True})

    def require_readable(self) -> None:
        if self.format > RECORD_FORMAT:
            raise InputError(
                f'"{self.name}" was saved by a newer version of AHB, in format {self.format}. '
                "Upgrade AHB to open it."
            )


def _last_written(folder: Path) -> datetime:
    with suppress(OSError):
        if _EARLIEST < (written := datetime.fromtimestamp(folder.stat().st_mtime, UTC)) < _LATEST:
            return written
    return datetime.now(UTC)


@dataclass(frozen=True)
class Request:
    """What a run was asked to match. Its fields stand in `run.json` too."""

    upload: str
    reading: ReadOptions
    roles: Roles
    settings: Settings
