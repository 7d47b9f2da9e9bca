"""Small JSON files that one process writes while another reads."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ahb.atomic import atomic_write


def write_record(path: Path, record: dict[str, Any]) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps(record).encode())


def read_record(path: Path) -> dict[str, Any]:
    """Empty if it has not been written yet."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
