"""A run's folder: what was asked for, its jobs, and the `.ahb` file once the match is done."""

import json
import re
import threading
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from ahb.errors import InputError
from ahb.fit.attachments import check_attachments
from ahb.runs.jobs import Job
from ahb.runs.records import read_record, write_record

_AMENDING = threading.Lock()


@dataclass(frozen=True)
class Run:
    """A run never changes its data or settings: other choices make another run."""

    folder: Path

    RECORD = "run.json"  # written last, so a folder without it is not a run

    @property
    def id(self) -> str:
        return self.folder.name

    @cached_property
    def record(self) -> dict[str, Any]:
        """`name` and `created`; from an upload, also `upload`, `reading`, `roles`, `settings`."""
        return read_record(self.folder / self.RECORD)

    @property
    def name(self) -> str:
        return read_record(self._attachment_path("name")).get("value", self.record["name"])

    @property
    def fit_path(self) -> Path:
        return self.folder / "result.ahb"

    @property
    def finished(self) -> bool:
        return self.fit_path.exists()

    def job(self, kind: str = "match") -> Job:
        return Job(self.folder, kind)

    @property
    def attachments(self) -> dict[str, Any]:
        """Those in the `.ahb` file, overlaid with those attached since. A fresh copy each time."""
        current = {}
        if self.finished:
            with zipfile.ZipFile(self.fit_path) as archive:
                if "attachments.json" in archive.namelist():
                    current = json.loads(archive.read("attachments.json"))
        for path in self.folder.glob("attachments/*.json"):
            current[path.stem] = read_record(path)["value"]
        return current | {"name": self.name}

    def attach(self, key: str, value: Any) -> None:
        """Each key has a file of its own, so writers of different keys cannot undo each other."""
        path = self._attachment_path(key)
        try:
            plain = json.loads(json.dumps(value))
            check_attachments({key: plain}, self._study_rows() if key == "pins" else 0)
        except (TypeError, ValueError) as error:
            raise InputError(f"This cannot be kept with the run ({error}).") from error
        path.parent.mkdir(exist_ok=True)
        write_record(path, {"value": plain})

    def amend(self, key: str, change: Callable[[Any], Any]) -> None:
        """Attach `change(present value or None)`, losing nothing that another thread amends."""
        with _AMENDING:
            self.attach(key, change(self.attachments.get(key)))

    def _attachment_path(self, key: str) -> Path:
        if not re.fullmatch("[a-z][a-z0-9_-]*", key):
            raise ValueError(f"An attachment's key must be a lower-case word, not {key!r}.")
        return self.folder / "attachments" / f"{key}.json"

    def _study_rows(self) -> int:
        with zipfile.ZipFile(self.fit_path) as archive, archive.open("rows.parquet") as rows:
            return pq.read_metadata(rows).num_rows
