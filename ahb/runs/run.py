"""A run's folder: what was asked for, its jobs, and the `.ahb` file once the match is done."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from ahb.diagnostics.outcome_records import OutcomeRecord, outcome_key
from ahb.diagnostics.results import Placebo
from ahb.errors import InputError
from ahb.fit.relabelling import Relabelling, relabelled_roles
from ahb.runs.attachments import Attachments
from ahb.runs.jobs import Job, is_kind
from ahb.runs.locks import lock
from ahb.runs.records import ItemRecord, Request, read_record, record_or_none
from ahb.runs.refusals import DamagedError, NotFoundError, ReadOnlyError
from ahb.storage.annotations import Annotations
from ahb.storage.file import ANNOTATIONS_MEMBER, opened, stored_annotations
from ahb.storage.manifest import (
    MANIFEST_MEMBER,
    Manifest,
    predates_safeguards,
    read_manifest,
    relabelled_manifest,
)
from ahb.tables.covariate import Covariate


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
        """With the labels as they are now."""
        self.record.require_readable()
        if (request := record_or_none(self.folder / self.RECORD, Request)) is None:
            raise DamagedError
        return replace(request, roles=relabelled_roles(request.roles, self.relabelling))

    @property
    def predates_safeguards(self) -> bool:
        with suppress(InputError), self.result_file() as archive:
            return predates_safeguards(archive)
        return False

    @property
    def request_as_matched(self) -> Request:
        """An option that is newer than the record has the result's value, not today's default."""
        request, stored = self.request, read_record(self.folder / self.RECORD)

        def completed(part: str, manifest: Manifest) -> Any:
            asked, matched = getattr(request, part), getattr(manifest, part)
            newer = [each.name for each in fields(asked) if each.name not in stored[part]]
            return replace(asked, **{name: getattr(matched, name) for name in newer})

        with suppress(InputError), self.result_file() as archive:
            manifest = read_manifest(archive)
            request = replace(request, **{p: completed(p, manifest) for p in ("roles", "settings")})
        return replace(request, roles=relabelled_roles(request.roles, self.relabelling))

    @property
    def relabelling(self) -> Relabelling | None:
        """None while the labels are those in the `.ahb` file, or if later ones are damaged."""
        return self._attachments().over(Annotations(), "labels")[0].labels

    @property
    def name(self) -> str:
        return self._attachments().over(Annotations(), "name")[0].name or self.record.name

    @property
    def fit_path(self) -> Path:
        return self.folder / "result.ahb"

    @property
    def finished(self) -> bool:
        return self.fit_path.exists()

    def job(self, kind: str = "match") -> Job:
        return Job(self.folder, kind, read_only=self.shared)

    def jobs(self, *, private_too: bool = False) -> list[Job]:
        """Those that were ever asked for."""
        kinds = [path.parent.name for path in sorted(self.folder.glob("jobs/*/arguments.json"))]
        jobs = [self.job(kind) for kind in kinds if is_kind(kind)]
        return [job for job in jobs if private_too or not job.is_private]

    def rename(self, name: str) -> None:
        name = " ".join(name.split())
        if not 0 < len(name) <= self.LONGEST_NAME:
            raise InputError(f"A name needs from 1 to {self.LONGEST_NAME} characters.")
        self.annotate("name", name)

    def packed(self) -> io.BytesIO:
        """The `.ahb` file as the run now stands. In memory, so a full disk allows it."""
        packed, stored, words = io.BytesIO(), self.annotations.stored, self.relabelling
        annotations = json.dumps({key: value for key, value in stored.items() if key != "labels"})
        with self.result_file() as saved, zipfile.ZipFile(packed, "w") as copy:
            for member in saved.infolist():
                content = saved.read(member)
                if words and member.filename == MANIFEST_MEMBER:
                    content = relabelled_manifest(content, words)
                if member.filename != ANNOTATIONS_MEMBER:
                    copy.writestr(member.filename, content, member.compress_type)
            copy.writestr(ANNOTATIONS_MEMBER, annotations, zipfile.ZIP_DEFLATED)
        packed.seek(0)
        return packed

    @contextmanager
    def still_there(self) -> Iterator[None]:
        """A failure that comes of the run's being deleted meanwhile is told as that."""
        try:
            yield
        except (InputError, OSError):
            if not self.folder.exists():
                raise NotFoundError("run") from None
            raise

    @contextmanager
    def changing(self) -> Iterator[None]:
        """No other change, and no deletion, comes between a read and a write in here."""
        if self.shared:
            raise ReadOnlyError
        with lock(self.folder.parents[1], "changes"), self.still_there():
            yield

    def require_result(self) -> None:
        with self.still_there():
            self.record.require_readable()
            if not self.finished:
                raise InputError("This run has no result yet.")

    @contextmanager
    def result_file(self) -> Iterator[zipfile.ZipFile]:
        self.require_result()
        with self.still_there(), opened(self.fit_path, self.name) as archive:
            yield archive

    @property
    def annotations(self) -> Annotations:
        """Those in the `.ahb` file, overlaid with those made since that are not damaged."""
        saved, rows = self._saved()
        return self._attachments(rows).over(saved)[0].changed(name=self.name)

    def damaged_annotations(self) -> list[str]:
        """Their keys."""
        with suppress(InputError):
            return self._attachments(self.study_rows()).over(Annotations())[1]
        return self._attachments().over(Annotations(), "name")[1]

    def annotate(self, key: str, value: object) -> None:
        self._change(key, lambda _: value)

    def pin(self, row: int, note: str | None = None) -> None:
        if note is not None and len(note) > self.LONGEST_NOTE:
            raise InputError(
                f"A note has at most {self.LONGEST_NOTE:,} characters, not {len(note):,}."
            )
        self._change("pins", lambda now: now.with_pin(row, note).pins)

    def unpin(self, row: int) -> None:
        self._change("pins", lambda now: now.without_pin(row).pins)

    def add_placebo(self, found: Placebo) -> None:
        self._change("placebos", lambda now: now.with_placebos(found).placebos)

    def add_outcome(self, found: OutcomeRecord) -> None:
        self._change("outcomes", lambda now: now.with_outcome(found).outcomes)

    def remove_outcome(self, column: str, horizon: float | None) -> None:
        """Exactly this one, if it is still there."""
        key = column, horizon
        self._change("outcomes", lambda now: [e for e in now.outcomes if outcome_key(e) != key])

    def outcome_columns(self, saved: Annotations) -> tuple[str, ...]:
        """Those of the further outcomes. `saved` are the annotations in the `.ahb` file."""
        outcomes = self._attachments().over(saved, "outcomes")[0].outcomes
        return tuple(each["roles"]["outcome"] for each in outcomes)

    def study_rows(self) -> int:
        with self.result_file() as archive:
            return _study_rows(archive)

    def _change(self, key: str, update: Callable[[Annotations], object]) -> None:
        with self.changing():
            # A run without a result can be renamed too.
            saved, rows = (Annotations(), 0) if key == "name" else self._saved()
            self._attachments(rows).change(saved, key, update)

    def _saved(self) -> tuple[Annotations, int]:
        """The annotations in the `.ahb` file, and the length of its study."""
        with self.result_file() as archive:
            rows = _study_rows(archive)
            return Annotations.checked(stored_annotations(archive), rows, self._covariates), rows

    def _attachments(self, rows: int = 0) -> Attachments:
        return Attachments(self.folder / "attachments", self._covariates, rows)

    def _covariates(self) -> tuple[Covariate, ...]:
        with self.result_file() as archive:
            return read_manifest(archive).covariates


def _study_rows(archive: zipfile.ZipFile) -> int:
    with archive.open("rows.parquet") as rows:
        return pq.read_metadata(rows).num_rows
