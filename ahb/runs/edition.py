"""A name for the code that this process runs, so that no stored result outlives a change to it.

The version will not do: a checkout changes under one version.
"""

import hashlib
from pathlib import Path

from ahb.errors import InputError


def edition_of(package: Path) -> str:
    found = hashlib.sha256()
    for path in sorted(package.rglob("[!.]*")):
        if path.is_file() and "__pycache__" not in path.parts:
            found.update(path.read_bytes())
    return found.hexdigest()[:16]


EDITION = edition_of(Path(__file__).parents[1])


def require_edition(servers: str) -> None:
    """A job that starts after the code has changed must leave nothing for the older server."""
    if servers != EDITION:
        raise InputError("AHB's code has changed. Restart AHB, and reload this page.")
