"""The table that the form's choices are about, and what has been worked out from it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec, TypeVar

import pandas as pd

from ahb.memo import memoised
from ahb.runs.upload import Upload
from ahb.tables.profile import ColumnProfile, profile_table
from ahb.tables.reading import Reading, ReadOptions
from callbacks.access import open_subject, workspace
from callbacks.setup.form import to_read_options
from layouts.setup.choices import Choices

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Source:
    upload: Upload
    options: ReadOptions  # the user's corrections
    reading: Reading

    @property
    def table(self) -> pd.DataFrame:
        return self.reading.table


def open_upload(choices: Choices) -> Upload:
    return open_subject(Upload, choices["upload"], to_change=True)


def read_source(upload: Upload, choices: Choices) -> Source:
    options = to_read_options(choices["reading"])
    return Source(upload, options, workspace().reading(upload, options))


def per_source(
    function: Callable[Concatenate[Source, Arguments], Result],
) -> Callable[Concatenate[Source, Arguments], Result]:
    """Every key that is typed asks again, mostly with the same arguments. They must be JSON."""

    def key(source: Source, *arguments: Any) -> Any:
        return source.upload, source.options, json.dumps(arguments, sort_keys=True)

    return memoised(function, key=key)


@per_source
def profiles(source: Source) -> list[ColumnProfile]:
    return profile_table(source.table)
