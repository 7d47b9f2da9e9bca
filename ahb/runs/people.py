"""One browser's list of new people for a run.

All of it lies in the folders of private jobs, which no other page lists and no export reads.
"""

import hashlib
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import pandas as pd
from pydantic import BaseModel

from ahb.atomic import atomic_write
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.heterogeneity.records import Better
from ahb.prediction.cutoff import Cutoff
from ahb.runs.jobs import Job
from ahb.runs.records import record_or_none, remove_record, write_record
from ahb.runs.refusals import ReadOnlyError
from ahb.runs.run import Run
from ahb.runs.workspace import receive_file
from ahb.wording.ranking import PeopleList

MOST_PEOPLE = 100_000  # a page ranks the whole list for each request
_TABLES = ("people.parquet", "lines.parquet")


class Scoring(BaseModel):
    """`scoring.json`, which is written last."""

    token: str  # tells this scoring from a later one
    columns: list[str]  # the user's own, beside the covariates
    id_column: str | None
    notes: list[str]
    cautions: list[str]
    labels: dict[str, str]  # those that the rules were written in


class Scores(NamedTuple):
    scoring: Scoring
    people: pd.DataFrame
    lines: pd.DataFrame  # see `scored_lines`


@dataclass(frozen=True)
class PrivateList:
    run: Run
    key: str

    @classmethod
    def of(cls, run: Run, visitor: str) -> "PrivateList":
        """No page takes the key from a browser, so only its cookie leads here."""
        if run.shared:
            raise ReadOnlyError
        return cls(run, hashlib.sha256(f"people {run.id} {visitor}".encode()).hexdigest()[:32])

    @property
    def job(self) -> Job:
        return self.run.job(f"people-{self.key}")

    @property
    def writing(self) -> Job:
        """The job for a long list's download, whose folder holds that file."""
        return self.run.job(f"list-{self.key}")

    @property
    def source(self) -> Path:
        return self.job.folder / "source"

    @property
    def scoring(self) -> Scoring | None:
        """None unless the latest job finished."""
        is_done = self.job.status().state == "done"
        return record_or_none(self.job.folder / "scoring.json", Scoring) if is_done else None

    def receive(self, name: str, stream: IO[bytes]) -> None:
        """It replaces any earlier list, and is scored at once."""
        self.run.require_result()
        with self.run.still_there():
            # One level at a time, so that a run that was just deleted does not come back.
            for folder in (self.job.folder.parent, self.job.folder):
                folder.mkdir(exist_ok=True)
            receive_file(name, stream, self.source)
            self.score(name=name)

    def score(self, **choices: Any) -> None:
        """`choices` are the arguments of `ahb.runs.scoring.score_people`."""
        if not self.source.exists():
            raise InputError("The list has been deleted. Upload it again.")
        _remove(self.writing)
        self.job.restart(**choices, key=self.key)

    def delete(self) -> None:
        _remove(self.writing)
        _remove(self.job)

    def forget_scores(self) -> None:
        for name in ("scoring.json", *_TABLES):
            remove_record(self.job.folder / name)

    def save(self, people: pd.DataFrame, lines: pd.DataFrame, **told: Any) -> None:
        for name, table in zip(_TABLES, (people, lines), strict=True):
            with atomic_write(self.job.folder / name) as file:
                table.to_parquet(file, index=False)
        scoring = Scoring(token=secrets.token_hex(8), **told)
        write_record(self.job.folder / "scoring.json", scoring.model_dump())

    def scores(self) -> Scores:
        gone = InputError(
            "This browser has no scored list for the run. Upload one, or score again."
        )
        if (scoring := self.scoring) is None:
            raise gone
        try:
            return Scores(scoring, *(pd.read_parquet(self.job.folder / name) for name in _TABLES))
        except (OSError, ValueError):
            raise gone from None

    def listed(self, fit: Fit, better: Better | None, cutoff: Cutoff) -> PeopleList:
        (scoring, people, lines), found = self.scores(), self.run.annotations.heterogeneity
        return PeopleList(fit, people, lines, found, better, cutoff, scoring.id_column)


def _remove(job: Job) -> None:
    with job.queue.lock():
        job.cancel()
        if job.folder.exists():
            shutil.rmtree(job.folder)
