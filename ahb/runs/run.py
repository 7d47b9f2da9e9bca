"""A run's folder: what was asked for, its jobs, and the `.ahb` file once the match is done."""

import io
import json
import threading
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyarrow.parquet as pq
from pydantic import TypeAdapter

from ahb.errors import InputError
from ahb.runs.jobs import Job
from ahb.runs.records import ItemRecord, Request, read_record, write_record
from ahb.runs.refusals import ReadOnlyError
from ahb.storage.annotations import Annotations
from ahb.storage.file import ANNOTATIONS_MEMBER, opened, stored_annotations, stored_text

_PINNING = threading.Lock()


@dataclass(frozen=True)
class Run:
    """A run never changes its data or settings: other choices make another run."""

    folder: Path
    link: str | None = None  # the share token that it was opened by

    RECORD = "run.json"
    LONGEST_NAME = 200
    LONGEST_NOTE = 2_000

    @property
    def id(self) -> str:
        """What this visitor calls it, so that no page shows a reader more than the token."""
        return self.link or self.folder.name

    @property
    def shared(self) -> bool:
        """Opened by a read-only link."""
        return self.link is not None

    @cached_property
    def record(self) -> ItemRecord:
        return ItemRecord.read(self.folder / self.RECORD)

    @property
    def request(self) -> Request:
        self.record.require_readable()
        return TypeAdapter(Request).validate_python(read_record(self.folder / self.RECORD))

    @property
    def name(self) -> str:
        return read_record(self._annotation_path("name")).get("value", self.record.name)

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
        self.annotate("name", name)

    def packed(self) -> io.BytesIO:
        """The `.ahb` file with the current annotations. In memory, so a full disk allows it."""
        if not self.finished:
            raise InputError("This run has no result yet.")
        packed = io.BytesIO()
        with zipfile.ZipFile(self.fit_path) as saved, zipfile.ZipFile(packed, "w") as copy:
            for member in saved.infolist():
                if member.filename != ANNOTATIONS_MEMBER:
                    copy.writestr(member.filename, saved.read(member), member.compress_type)
            copy.writestr(
                ANNOTATIONS_MEMBER, json.dumps(self.annotations.stored), zipfile.ZIP_DEFLATED
            )
        packed.seek(0)
        return packed

    @property
    def annotations(self) -> Annotations:
        """Those in the `.ahb` file, overlaid with those made since."""
        with opened(self.fit_path, self.name) as archive:
            stored = stored_annotations(archive)
            for path in self.folder.glob("attachments/*.json"):
                stored[path.stem] = read_record(path)["value"]
            return Annotations.model_validate(stored | {"name": self.name})

    def annotate(self, key: str, value: object) -> None:
        """Each key has a file of its own, so writers of different keys cannot undo each other."""
        if self.shared:
            raise ReadOnlyError
        path = self._annotation_path(key)
        try:
            stored_text(
                Annotations().changed(**{key: value}), self.study_rows() if key == "pins" else 0
            )
        except (TypeError, ValueError) as error:
            raise InputError(f"This cannot be kept with the run ({error}).") from error
        path.parent.mkdir(exist_ok=True)
        write_record(path, {"value": value})

    def pin(self, row: int, note: str | None = None) -> None:
        if note is not None and len(note) > self.LONGEST_NOTE:
            raise InputError(
                f"A note has at most {self.LONGEST_NOTE:,} characters, not {len(note):,}."
            )
        with _PINNING:
            self.annotate("pins", self.annotations.with_pin(row, note).pins)

    def unpin(self, row: int) -> None:
        with _PINNING:
            self.annotate("pins", self.annotations.without_pin(row).pins)

    def _annotation_path(self, key: str) -> Path:
        if key not in Annotations.model_fields:
            raise KeyError(key)
        return self.folder / "attachments" / f"{key}.json"

    def study_rows(self) -> int:
        with zipfile.ZipFile(self.fit_path) as archive, archive.open("rows.parquet") as rows:
            return pq.read_metadata(rows).num_rows
