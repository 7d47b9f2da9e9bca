"""Small JSON files that one process writes while another reads."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ahb.atomic import atomic_write
from ahb.errors import InputError

FORMAT = 1  # of run.json and upload.json; a record without a number is in format 1
_DAMAGED = {"name": "Damaged record", "created": "2000-01-01T00:00:00+00:00", "damaged": True}


def write_record(path: Path, record: dict[str, Any]) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps(record).encode())


def read_record(path: Path) -> dict[str, Any]:
    """Empty if it has not been written yet."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}


def read_item_record(path: Path) -> dict[str, Any]:
    """A run's or an upload's. A damaged one can still be listed, and deleted by the owner."""
    try:
        record = read_record(path)
        return record if {"name", "created"} <= record.keys() else dict(_DAMAGED)
    except (ValueError, AttributeError):
        return dict(_DAMAGED)


def require_readable(record: dict[str, Any]) -> None:
    if record.get("damaged"):
        raise InputError("This cannot be opened, because its record in the workspace is damaged.")
    if record.get("format", 1) > FORMAT:
        raise InputError(
            f'"{record["name"]}" was saved by a newer version of AHB, in format '
            f"{record['format']}. Upgrade AHB to open it."
        )


def now() -> str:
    return datetime.now(UTC).isoformat()
