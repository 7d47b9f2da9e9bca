"""How a table was read. The record travels with the DataFrame, into the run and its script.

A user can change the DataFrame at any time. So each column has a checksum, and `record_of` says
only what is still true.
"""

import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ahb.tables.read_options import ReadOptions
from ahb.tables.reading.notes import Note
from ahb.tables.reading.precedent import Precedent
from ahb.tables.text import text_bytes

_KEY = "ahb.reading"  # in `DataFrame.attrs`


@dataclass(frozen=True)
class ReadingRecord:
    corrections: ReadOptions  # those that the user gave
    notes: tuple[Note, ...]
    unchanged: tuple[str, ...]  # the columns that still hold what was read, row for row
    decimal: str | None = None  # the mark that was used
    training: ReadOptions | None = None  # the corrections to a separate training table
    # By column and code, the Stata or SPSS labels that took the codes' place.
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    precedent: Precedent = field(default_factory=Precedent)

    def changed(self, columns: Iterable[str]) -> list[str]:
        """Those that were edited, added, sorted or cut since the file was read."""
        return [name for name in columns if name not in self.unchanged]

    def of_columns(self, columns: Collection[str]) -> "ReadingRecord":
        """Without a word about any other column."""
        unchanged = tuple(name for name in self.unchanged if name in columns)
        kept = set(unchanged)
        return replace(
            self,
            corrections=_for_columns(self.corrections, columns, self.decimal),
            notes=tuple(note for note in self.notes if kept and kept.issuperset(note.columns)),
            unchanged=unchanged,
            training=self.training and _for_columns(self.training, columns, None),
            value_labels={k: v for k, v in self.value_labels.items() if k in columns},
            precedent=self.precedent.of_columns(columns),
        )


class _Tag(str):
    """pandas writes `attrs` into Parquet files as JSON. As text, this quotes no cell."""

    record: ReadingRecord
    checksums: Mapping[str, bytes]

    def __deepcopy__(self, memo: object) -> "_Tag":
        return self  # pandas copies `attrs` in every operation


def with_record(table: pd.DataFrame, record: ReadingRecord) -> pd.DataFrame:
    """Vouches that the record's unchanged columns are as they were read."""
    checksums = {name: _checksum(table[name]) for name in record.unchanged}
    return _tagged(table, record, checksums)


def with_training(table: pd.DataFrame, training: object) -> pd.DataFrame:
    """The table, whose record also says how a separate training table was read."""
    tag, other = _tag_of(table), _tag_of(training)
    if tag is None or training is None:
        return table
    corrections = ReadOptions() if other is None else other.record.corrections
    return _tagged(table, replace(tag.record, training=corrections), tag.checksums)


def record_of(table: pd.DataFrame) -> ReadingRecord | None:
    """None for a table that did not come from `read_table`."""
    if (tag := _tag_of(table)) is None:
        return None
    unchanged = tuple(
        name
        for name, cells in table.loc[:, ~table.columns.duplicated(keep=False)].items()
        if name in tag.checksums and _checksum(cells) == tag.checksums[name]
    )
    return replace(tag.record, unchanged=unchanged).of_columns(set(map(str, table.columns)))


def given(options: ReadOptions) -> dict[str, Any]:
    """As keywords for `read_table`."""
    return {name: value for name, value in asdict(options).items() if value or value == 0}


def _for_columns(
    options: ReadOptions, columns: Collection[str], decimal: str | None
) -> ReadOptions:
    types = {name: kind for name, kind in options.types.items() if name in columns}
    codes = {name: codes for name, codes in options.column_missing.items() if name in columns}
    if (types, codes) == (options.types, options.column_missing):
        return options
    # Without their corrections, the other columns could suggest another decimal mark.
    return replace(options, types=types, column_missing=codes, decimal=options.decimal or decimal)


def _tagged(
    table: pd.DataFrame, record: ReadingRecord, checksums: Mapping[str, bytes]
) -> pd.DataFrame:
    tag, table = _Tag("read by AHB"), table.copy(deep=False)
    tag.record, tag.checksums = record, checksums
    table.attrs = {**table.attrs, _KEY: tag}
    return table


def _tag_of(table: object) -> _Tag | None:
    tag = table.attrs.get(_KEY) if isinstance(table, pd.DataFrame) else None
    return tag if isinstance(tag, _Tag) else None


def _checksum(cells: pd.Series) -> bytes:
    if cells.dtype == object:  # the reader gives none, and its cells may have no hash
        return b""
    if isinstance(cells.dtype, np.dtype):
        parts = [np.ascontiguousarray(cells.to_numpy()).view(np.uint8)]
    elif isinstance(cells.dtype, pd.StringDtype):
        text = pa.chunked_array(pa.array(cells, pa.large_string())).combine_chunks()
        parts = [pc.binary_length(text).fill_null(-1).to_numpy(), text_bytes(text.drop_null())]
    else:
        parts = [pd.util.hash_pandas_object(cells, index=False).to_numpy()]
    return f"{cells.dtype} {[zlib.crc32(part.data) for part in parts]}".encode()
