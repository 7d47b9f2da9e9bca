"""Whether two runs were made from the same data."""

import hashlib
from typing import NamedTuple

import pandas as pd
import pyarrow.parquet as pq

from ahb.errors import InputError
from ahb.memo import memoised
from ahb.runs.run import Run
from ahb.storage.manifest import read_manifest

_RUNS_REMEMBERED = 4_096


class _Digests(NamedTuple):
    columns: bytes
    ids: bytes | None  # None under an ID column, which is one of the columns


def same_data(one: Run, other: Run) -> bool:
    """By values, since the stored bytes also depend on the ID column and on Arrow's version."""
    try:
        if _checksum(one) == _checksum(other):  # the usual case, which needs no table to be read
            return True
        ours, theirs = _digests(one), _digests(other)
    except InputError:
        return False
    same_ids = ours.ids == theirs.ids or None in (ours.ids, theirs.ids)
    return ours.columns == theirs.columns and same_ids


def _checksum(run: Run) -> tuple[int, object]:
    with run.result_file() as archive:
        return archive.getinfo("table.parquet").CRC, read_manifest(archive).table


def _read_digests(run: Run) -> _Digests:
    """A column at a time, so that a large table is never in memory."""
    with run.result_file() as archive, archive.open("table.parquet") as member:
        manifest, table = read_manifest(archive), pq.ParquetFile(member)
        levels, names = len(manifest.table["index"]), manifest.table["columns"]
        ids, columns = hashlib.sha256(), hashlib.sha256(repr(list(map(str, names))).encode())
        for place, how in enumerate(manifest.table["types"]):
            values = table.read([str(place)], use_threads=False).column(0).to_pandas()
            digest = ids if place < levels else columns
            digest.update(repr(how.get("categories")).encode())
            digest.update(pd.util.hash_pandas_object(values, index=False).to_numpy().tobytes())
    return _Digests(columns.digest(), None if manifest.roles.id_column else ids.digest())


_digests = memoised(_read_digests, _RUNS_REMEMBERED)
