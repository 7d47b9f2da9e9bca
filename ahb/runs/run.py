"""A run's folder: what was asked for, its jobs, and the `.ahb` file once the match is done."""

import io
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
from ahb.runs.records import read_item_record, read_record, write_record
from ahb.runs.refusals import ReadOnlyError

_ATTACHMENTS = "attachments.json"  # inside the .ahb file
_AMENDING = threading.Lock()


@dataclass(frozen=True)
class Run:
    """A run never changes its data or settings: other choices make another run."""

    folder: Path
    link: str | None = None  # the share token that it was opened by

    RECORD = "run.json"
    LONGEST_NAME = 200

    @property
    def id(self) -> str:
        """What this visitor calls it, so that no page shows a reader more than the token."""
        return self.link or self.folder.name

    @property
    def shared(self) -> bool:
        """Opened by a read-only link."""
        return self.link is not None

    @cached_property
    def record(self) -> dict[str, Any]:
        """`format`, `name`, `author` and `created`, and what it was asked to match."""
        return read_item_record(self.folder / self.RECORD)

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
        return Job(self.folder, kind, read_only=self.shared)

    def jobs(self) -> list[Job]:
        """Those that were ever asked for."""
        return [
            self.job(path.parent.name) for path in sorted(self.folder.glob("jobs/*/arguments.json"))
        ]

    def rename(self, name: str) -> None:
        name = " ".join(name.split())
        if not 0 < len(name) <= self.LONGEST_NAME:
            raise InputError(f"A name needs from 1 to {self.LONGEST_NAME} characters.")
        self.attach("name", name)

    def packed(self) -> io.BytesIO:
        """The `.ahb` file with the current attachments. In memory, so a full disk allows it."""
        if not self.finished:
            raise InputError("This run has no result yet.")
        packed = io.BytesIO()
        with zipfile.ZipFile(self.fit_path) as saved, zipfile.ZipFile(packed, "w") as copy:
            for member in saved.infolist():
                if member.filename != _ATTACHMENTS:
                    copy.writestr(member.filename, saved.read(member), member.compress_type)
            copy.writestr(_ATTACHMENTS, json.dumps(self.attachments), zipfile.ZIP_DEFLATED)
        packed.seek(0)
        return packed

    @property
    def attachments(self) -> dict[str, Any]:
        """Those in the `.ahb` file, overlaid with those attached since. A fresh copy each time."""
        current = {}
        if self.finished:
            with zipfile.ZipFile(self.fit_path) as archive:
                if _ATTACHMENTS in archive.namelist():
                    current = json.loads(archive.read(_ATTACHMENTS))
        for path in self.folder.glob("attachments/*.json"):
            current[path.stem] = read_record(path)["value"]
        return current | {"name": self.name}

    def attach(self, key: str, value: Any) -> None:
        """Each key has a file of its own, so writers of different keys cannot undo each other."""
        if self.shared:
            raise ReadOnlyError
        path = self._attachment_path(key)
        try:
            plain = json.loads(json.dumps(value))
            check_attachments({key: plain}, self.study_rows() if key == "pins" else 0)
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

    def study_rows(self) -> int:
        with zipfile.ZipFile(self.fit_path) as archive, archive.open("rows.parquet") as rows:
            return pq.read_metadata(rows).num_rows
