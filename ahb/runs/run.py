"""A run's folder: what was asked for, its jobs, and the `.ahb` file once the match is done."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ahb.runs.jobs import Job
from ahb.runs.records import read_record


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
        return self.record["name"]

    @property
    def fit_path(self) -> Path:
        return self.folder / "result.ahb"

    @property
    def finished(self) -> bool:
        return self.fit_path.exists()

    def job(self, kind: str = "match") -> Job:
        return Job(self.folder, kind)
