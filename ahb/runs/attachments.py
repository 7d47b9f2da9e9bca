"""A run's annotations since its match: a file for each, laid over those in the `.ahb` file."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from typing_extensions import TypedDict

from ahb.errors import InputError
from ahb.runs.records import load_record, set_aside, write_record
from ahb.storage.annotations import Annotations, Covariates
from ahb.storage.file import stored_text

# Earlier releases kept one placebo, under another key.
_EARLIER_KEYS = {"placebos": ["placebo"]}


class _Attachment(TypedDict):
    value: object


@dataclass(frozen=True)
class Attachments:
    folder: Path
    covariates: Covariates
    rows: int = 0  # in the study; only pins need it

    def over(self, saved: Annotations, *keys: str) -> tuple[Annotations, list[str]]:
        """With the `keys`, or all of them, laid over `saved`; and the keys that are damaged."""
        damaged = []
        for key in keys or self._keys():
            for path in self._paths(key):
                try:
                    saved = self._laid_over(saved, path)
                except (ValueError, OSError):
                    damaged.append(key)
        return saved, damaged

    def change(self, saved: Annotations, key: str, update: Callable[[Annotations], object]) -> None:
        """Store `update(the annotations as they stand)` under `key`. The caller holds the lock."""
        if key not in Annotations.model_fields:
            raise KeyError(key)
        damaged = []
        for path in self._paths(key):
            try:
                saved = self._laid_over(saved, path)
            except ValueError:
                damaged.append(path)
        value = update(saved)
        try:
            stored_text(Annotations().changed(**{key: value}), self.rows, self.covariates)
        except (TypeError, ValueError) as error:
            raise InputError(f"This cannot be kept with the run ({error}).") from error
        self.folder.mkdir(exist_ok=True)
        for path in damaged:
            set_aside(path)
        write_record(self.folder / f"{key}.json", {"value": value})

    def _keys(self) -> list[str]:
        """Also those of a later release, which go into a download as they are."""
        found = {path.stem for path in self.folder.glob("*.json") if path.stem.isidentifier()}
        found = found.difference(*_EARLIER_KEYS.values())
        return list(dict.fromkeys([*Annotations.model_fields, *sorted(found)]))

    def _paths(self, key: str) -> list[Path]:
        return [self.folder / f"{name}.json" for name in (*_EARLIER_KEYS.get(key, ()), key)]

    def _laid_over(self, saved: Annotations, path: Path) -> Annotations:
        if (record := load_record(path, _Attachment)) is None:
            return saved
        later = Annotations.checked({path.stem: record["value"]}, self.rows, self.covariates)
        return saved.updated(later)
