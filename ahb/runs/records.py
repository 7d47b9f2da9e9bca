"""Small JSON files that one process writes while another reads."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict

from ahb.atomic import atomic_write
from ahb.errors import InputError
from ahb.roles import Roles
from ahb.settings import Settings
from ahb.tables.reading.options import ReadOptions

RECORD_FORMAT = 1  # of run.json and upload.json; a record without a number is in format 1


def write_record(path: Path, record: dict[str, Any]) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps(record).encode())


def read_record(path: Path) -> dict[str, Any]:
    """Empty if it has not been written yet."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}


class ItemRecord(BaseModel):
    """A run's `run.json`, or an upload's `upload.json`."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    format: int = 1
    name: str
    created: AwareDatetime
    author: str | None = None  # the browser that made it
    upload: str | None = None  # a run's, if it has a `Request`
    example: str | None = None  # an upload's source, if that is not a file as it came
    saved_run: bool = False
    damaged: bool = False

    @classmethod
    def read(cls, path: Path) -> Self:
        """A damaged one can still be listed, and deleted by the owner."""
        try:
            return cls.model_validate(read_record(path))
        except ValueError:
            return cls(
                name="Damaged record", created=datetime(2000, 1, 1, tzinfo=UTC), damaged=True
            )

    def require_readable(self) -> None:
        if self.damaged:
            raise InputError(
                "This cannot be opened, because its record in the workspace is damaged."
            )
        if self.format > RECORD_FORMAT:
            raise InputError(
                f'"{self.name}" was saved by a newer version of AHB, in format {self.format}. '
                "Upgrade AHB to open it."
            )


@dataclass(frozen=True)
class Request:
    """What a run was asked to match. Its fields stand in `run.json` too."""

    upload: str
    reading: ReadOptions
    roles: Roles
    settings: Settings
