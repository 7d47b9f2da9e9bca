"""The folder that holds all uploads and runs, each under an unguessable id."""

import logging
import re
import secrets
import shutil
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, TypeVar

from pydantic import BaseModel, Field

from ahb.atomic import atomic_write, move
from ahb.errors import InputError, require_name
from ahb.fit.fit import Fit
from ahb.fit.relabelling import relabelled_fit
from ahb.memo import memoised
from ahb.roles import Roles
from ahb.runs.jobs import Queue
from ahb.runs.locks import lock
from ahb.runs.names import unused_name
from ahb.runs.records import (
    ITEM_ID,
    RECORD_FORMAT,
    Request,
    load_record,
    read_record,
    set_aside,
    write_record,
)
from ahb.runs.refusals import DamagedError, NotFoundError, ReadOnlyError
from ahb.runs.request_key import new_id
from ahb.runs.run import Run
from ahb.runs.shares import for_readers, forget_link, share_token
from ahb.runs.upload import Upload
from ahb.settings import Settings
from ahb.storage.annotations import Annotations
from ahb.storage.file import load_file, save_file
from ahb.tables.examples import EXAMPLES
from ahb.tables.limits import check_file_size
from ahb.tables.reading import Reading, ReadOptions

Item = TypeVar("Item", Run, Upload)
_FOLDER_OF = {Run: "runs", Upload: "uploads"}
_FOLDERS = (*_FOLDER_OF.values(), "queue", "access")
_OWNER_ONLY = 0o700
_CHUNK_BYTES = 1 << 20
_SMALL_FIT_BYTES = 1 << 20
_SMALL_FITS_IN_MEMORY = 32  # one each for a class
_LARGE_FITS_IN_MEMORY = 4
_TABLES_IN_MEMORY = 2
_ABANDONED_SECONDS = 600


class _Secret(BaseModel):
    secret: str = Field(min_length=32)


class Workspace:
    """An `author` is the browser that made an item. An item without one is the owner's alone."""

    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.root.mkdir(parents=True, exist_ok=True)
        # A folder that also holds other things keeps its permissions; ours inside it are closed.
        if {entry.name for entry in self.root.iterdir()} <= set(_FOLDERS):
            self.root.chmod(_OWNER_ONLY)
        for name in _FOLDERS:
            (self.root / name).mkdir(exist_ok=True)
            (self.root / name).chmod(_OWNER_ONLY)
        self.queue = Queue(self.root)
        # An upload must not go while a run is made from it.
        self._linking = lock(self.root, "uploads")
        self._small_fit = memoised(load_file, _SMALL_FITS_IN_MEMORY)
        self._large_fit = memoised(load_file, _LARGE_FITS_IN_MEMORY)
        self._reading = memoised(Upload.read, _TABLES_IN_MEMORY)

    def secret(self) -> str:
        """Signs the browsers' cookies, which therefore outlive a restart."""
        path = self.root / "access" / "secret.json"
        with self.queue.lock():
            try:
                if stored := load_record(path, _Secret):
                    return stored.secret
            except ValueError:
                set_aside(path)
                logging.getLogger(__name__).warning(
                    "%s was damaged, so browsers are signed out. The owner link shows every run.",
                    path,
                )
            secret = secrets.token_hex(32)
            write_record(path, {"secret": secret})
        return secret

    def find(self, kind: type[Item], item_id: object) -> Item:
        if isinstance(item_id, str) and re.fullmatch(ITEM_ID, item_id):
            folder = self.root / _FOLDER_OF[kind] / item_id
            if folder.is_dir():
                return kind(folder)
        raise NotFoundError(kind.__name__.lower())

    def every(self, kind: type[Item]) -> list[Item]:
        """Oldest first."""
        found = (self.root / _FOLDER_OF[kind]).iterdir()
        items = [kind(path) for path in found if re.fullmatch(ITEM_ID, path.name) and path.is_dir()]
        return sorted(items, key=lambda item: item.record.created)

    def unused_uploads(self) -> list[Upload]:
        used = {run.record.upload for run in self.every(Run)}
        return [upload for upload in self.every(Upload) if upload.id not in used]

    def fit(self, run: Run) -> Fit:
        run.require_result()
        with run.still_there():
            small = run.fit_path.stat().st_size < _SMALL_FIT_BYTES
            load = self._small_fit if small else self._large_fit
            fit, saved = load(run.fit_path, run.record.name)
        fit = relabelled_fit(fit, run.relabelling)
        return for_readers(fit, run.outcome_columns(saved)) if run.shared else fit

    def reading(self, upload: Upload, options: ReadOptions) -> Reading:
        upload.record.require_readable()
        if upload.example is None and not upload.source.exists():
            raise DamagedError
        return self._reading(upload, options)

    def add_file(self, name: str, stream: IO[bytes], author: str | None = None) -> Upload:
        return self._add(Upload, name, author, lambda new: receive_file(name, stream, new.source))

    def add_example(self, name: str, author: str | None = None) -> Upload:
        require_name(name, EXAMPLES, "example")
        return self._add(Upload, EXAMPLES[name].title, author, lambda new: {"example": name})

    def add_run(
        self,
        upload: Upload,
        reading: ReadOptions,
        roles: Roles,
        settings: Settings,
        author: str | None = None,
        name: str | None = None,
        *,
        timing_confirmed: bool = False,
    ) -> Run:
        """A run that is ready for its "match" job."""
        request = asdict(Request(upload.id, reading, roles, settings))
        request["timing_confirmed"] = timing_confirmed
        with self._linking:
            self.find(Upload, upload.id)
            return self._add(Run, name or upload.name, author, lambda new: request)

    def add_fit(self, name: str, fit: Fit, author: str | None = None) -> Run:
        """A finished run, from a fit made elsewhere."""
        return self._add(Run, name, author, lambda new: save_file(new.fit_path, fit, Annotations()))

    def import_run(
        self,
        file_name: str,
        stream: IO[bytes],
        author: str | None = None,
        taken: Collection[str] = (),
    ) -> Run:
        """A finished run, from an `.ahb` file, under a name that is not `taken`.

        One that does not open leaves nothing behind.
        """
        stem = file_name.rpartition(".")[0] or file_name

        def fill(new: Run) -> dict[str, Any]:
            receive_file(file_name, stream, new.fit_path)
            saved_name = load_file(new.fit_path, file_name)[1].name.strip()
            return {"name": unused_name(saved_name or stem, taken)}

        return self._add(Run, stem, author, fill)

    def give_upload(self, run: Run) -> Run:
        """Lets a run without an upload be set up again, from the table in its file."""

        def fill(new: Upload) -> dict[str, Any]:
            with run.fit_path.open("rb") as saved, atomic_write(new.source) as copy:
                shutil.copyfileobj(saved, copy)
            return {"saved_run": True}

        with self._linking:
            run = self.find(Run, run.id)
            if not self._has_upload(run):
                if not run.finished:
                    raise DamagedError
                fit = self.fit(run)
                upload = self._add(Upload, run.name, run.record.author, fill)
                request = Request(upload.id, ReadOptions(), fit.study.roles, fit.settings)
                path = run.folder / Run.RECORD
                whole = run.record.model_dump(mode="json", exclude={"damaged"})
                write_record(path, read_record(path) | whole | asdict(request))
        return self.find(Run, run.id)

    def delete_run(self, run: Run) -> None:
        """With its jobs, its link, and its upload unless another run needs that."""
        if run.shared:
            raise ReadOnlyError
        with self._linking:
            upload_id = run.record.upload
            with self.queue.lock(), run.changing():
                token = share_token(run)
                for job in run.jobs(private_too=True):
                    job.cancel()
                self._remove(run)
            forget_link(self.root, token)
            for upload in self.unused_uploads():
                if upload.id == upload_id:
                    self._remove(upload)

    def delete_upload(self, upload: Upload) -> None:
        with self._linking:
            if upload not in self.unused_uploads():
                raise InputError(f'A run needs "{upload.name}". Delete the run instead.')
            self._remove(upload)

    def sweep(self) -> None:
        """Remove what a killed server left half written or half deleted, which no page lists."""
        for parent in _FOLDER_OF.values():
            for folder in (self.root / parent).iterdir():
                if re.fullmatch(rf"{ITEM_ID}\.part", folder.name):
                    written = max(path.stat().st_mtime for path in (folder, *folder.iterdir()))
                    if time.time() - written > _ABANDONED_SECONDS:
                        shutil.rmtree(folder, ignore_errors=True)
                elif re.fullmatch(rf"{ITEM_ID}\.deleted", folder.name):
                    shutil.rmtree(folder, ignore_errors=True)

    def _has_upload(self, run: Run) -> bool:
        with suppress(DamagedError, NotFoundError):
            return bool(self.find(Upload, run.request.upload))
        return False

    def _add(
        self,
        kind: type[Item],
        name: str,
        author: str | None,
        fill: Callable[[Item], dict[str, Any] | None],
    ) -> Item:
        """`fill` writes the files and returns more for the record. The folder appears whole."""
        folder = self.root / _FOLDER_OF[kind] / new_id(kind.__name__)
        if folder.is_dir():  # from an earlier try at this request
            return kind(folder)
        draft = folder.with_name(f"{secrets.token_hex(16)}.part")
        draft.mkdir(_OWNER_ONLY)
        try:
            created = datetime.now(UTC).isoformat()
            record = {"format": RECORD_FORMAT, "name": name, "author": author, "created": created}
            write_record(draft / kind.RECORD, record | (fill(kind(draft)) or {}))
            return kind(move(draft, folder, f'Cannot keep "{name}"'))
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _remove(self, item: Run | Upload) -> None:
        # Renamed first: it goes all at once, and a late writer finds no folder to write in.
        refusal = f'Cannot delete the folder of "{item.name}"'
        gone = move(item.folder, item.folder.with_suffix(".deleted"), refusal)
        shutil.rmtree(gone, ignore_errors=True)
        for cache in (self._small_fit, self._large_fit, self._reading):
            cache.cache_clear()  # type: ignore[union-attr]


def receive_file(name: str, stream: IO[bytes], path: Path) -> None:
    with atomic_write(path) as file:
        while chunk := stream.read(_CHUNK_BYTES):
            check_file_size(name, file.tell() + len(chunk))
            file.write(chunk)
