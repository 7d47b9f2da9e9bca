"""The folder that holds all uploads and runs, each under an unguessable id."""

import json
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, TypeVar

from platformdirs import user_data_path

from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.storage import load_fit, save_fit
from ahb.runs.records import now, write_record
from ahb.runs.run import Run
from ahb.runs.upload import Upload
from ahb.settings import Settings
from ahb.tables.examples import EXAMPLES
from ahb.tables.labels import require_name
from ahb.tables.limits import check_file_size
from ahb.tables.reading import Reading, ReadOptions
from ahb.tables.study import Roles

Item = TypeVar("Item", Run, Upload)
_SHELVES = {Run: "runs", Upload: "uploads"}
_OWNER_ONLY = 0o700
_CHUNK_BYTES = 1 << 20
_FITS_IN_MEMORY = 4
_TABLES_IN_MEMORY = 2


class NotFoundError(InputError):
    """There is no such run or upload, or none for this visitor."""


def default_root() -> Path:
    return user_data_path("ahb", appauthor=False)


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.root.mkdir(parents=True, exist_ok=True)
        # A folder that also holds other things keeps its permissions; ours inside it are closed.
        if {entry.name for entry in self.root.iterdir()} <= set(_SHELVES.values()):
            self.root.chmod(_OWNER_ONLY)
        for shelf in _SHELVES.values():
            (self.root / shelf).mkdir(exist_ok=True)
            (self.root / shelf).chmod(_OWNER_ONLY)
        self._fit = lru_cache(_FITS_IN_MEMORY)(load_fit)
        self._reading = lru_cache(_TABLES_IN_MEMORY)(_read)

    def find(self, kind: type[Item], item_id: object) -> Item:
        if isinstance(item_id, str) and re.fullmatch("[0-9a-f]{32}", item_id):
            folder = self.root / _SHELVES[kind] / item_id
            if (folder / kind.RECORD).is_file():
                return kind(folder)
        raise NotFoundError(
            f"There is no such {kind.__name__.lower()} in this workspace. The link may be "
            "incomplete, or what it pointed to has been deleted."
        )

    def fit(self, run: Run) -> Fit:
        if not run.finished:
            raise InputError("This run has no result yet.")
        fit = self._fit(run.fit_path, run.record["name"])
        # Swapped in place, because a copy of the fit would lose what is cached on it.
        vars(fit)["attachments"] = run.attachments
        return fit

    def reading(self, upload: Upload, options: ReadOptions) -> Reading:
        return self._reading(upload, json.dumps(options.to_dict(), sort_keys=True))

    def add_file(self, name: str, stream: IO[bytes]) -> Upload:
        with self._new(Upload, {"name": name}) as upload, upload.source.open("xb") as file:
            while chunk := stream.read(_CHUNK_BYTES):
                check_file_size(name, file.tell() + len(chunk))
                file.write(chunk)
        return upload

    def add_example(self, name: str) -> Upload:
        require_name(name, list(EXAMPLES), "example")
        with self._new(Upload, {"name": EXAMPLES[name].title, "example": name}) as upload:
            return upload

    def add_run(
        self, upload: Upload, reading: ReadOptions, roles: Roles, settings: Settings
    ) -> Run:
        """A run that is ready for its "match" job."""
        record = {
            "name": upload.name,
            "upload": upload.id,
            "reading": reading.to_dict(),
            "roles": asdict(roles),
            "settings": asdict(settings),
        }
        with self._new(Run, record) as run:
            return run

    def add_fit(self, name: str, fit: Fit) -> Run:
        """A finished run, from a fit made elsewhere."""
        with self._new(Run, {"name": name}) as run:
            save_fit(fit, run.fit_path)
        return run

    @contextmanager
    def _new(self, kind: type[Item], record: dict[str, Any]) -> Iterator[Item]:
        folder = self.root / _SHELVES[kind] / secrets.token_hex(16)
        folder.mkdir(_OWNER_ONLY)
        try:
            yield kind(folder)
            write_record(folder / kind.RECORD, record | {"created": now()})
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise


def _read(upload: Upload, options: str) -> Reading:
    return upload.read(ReadOptions(**json.loads(options)))
