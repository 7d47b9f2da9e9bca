"""Stata, SPSS and SAS files as their raw numbers and text, with each column's labels and format."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyreadstat

from ahb.frozen import FrozenDict
from ahb.tables import limits
from ahb.tables.reading.times import time_unit

Labels = Mapping[Any, str]
_READERS: dict[str, Any] = {
    "spss": pyreadstat.read_sav,
    "sas": pyreadstat.read_sas7bdat,
    "xport": pyreadstat.read_xport,
}


class Declared(NamedTuple):
    """What a file says about one column."""

    labels: Labels = FrozenDict()  # of its values
    time_unit: str | None = None
    missing_ranges: Sequence[Mapping[str, Any]] = ()
    label: str | None = None


def load_stata(path: Path) -> tuple[pd.DataFrame, list[Declared]]:
    # Several columns can share a set of labels, and pandas does not say which use which.
    # Latin-1 decodes any bytes, but not as pandas does, so columns go by their position.
    _, about = pyreadstat.read_dta(path, metadataonly=True, encoding="latin1")
    limits.check_shape(about.number_rows or 0, about.number_columns or 0)
    with pd.read_stata(path, convert_categoricals=False, convert_dates=False, iterator=True) as dta:
        frame, label_sets = dta.read(), dta.value_labels()
        column_labels = dta.variable_labels()
    if len(frame) != about.number_rows:
        raise ValueError(f"{len(frame):,} of {about.number_rows:,} rows are there")
    label_sets = {name.encode().decode("latin1"): s for name, s in label_sets.items()} | label_sets
    return frame, [
        Declared(
            label_sets.get(about.variable_to_label.get(column, ""), {}),
            time_unit("stata", about.original_variable_types[column]),
            label=column_labels.get(name),
        )
        for column, name in zip(about.column_names, frame.columns, strict=True)
    ]


def load_spss_or_sas(
    source: Path | io.BytesIO, kind: str, encoding: str | None
) -> tuple[pd.DataFrame, list[Declared]]:
    def read(**options: Any) -> Any:
        if isinstance(source, io.BytesIO):
            source.seek(0)
        # Its own conversion wraps durations at 24 hours, and knows few formats of dates.
        return _READERS[kind](
            source, encoding=encoding, disable_datetime_conversion=True, **options
        )

    _, about = read(metadataonly=True, **({"user_missing": True} if kind == "spss" else {}))
    limits.check_shape(about.number_rows or 0, about.number_columns)
    frame, _ = read(row_limit=limits.MAX_ROWS + 1)
    limits.check_shape(*frame.shape)
    return frame, [
        Declared(
            about.variable_value_labels.get(column, {}),
            time_unit(kind, about.original_variable_types.get(column)),
            about.missing_ranges.get(column, ()),
            about.column_names_to_labels.get(column),
        )
        for column in frame.columns
    ]
