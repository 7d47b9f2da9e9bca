"""One Parquet table of an `.ahb` file, within the limits of any other input."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ahb.tables import limits
from ahb.tables.parquet_size import check_parquet_size, row_count


def checked_member(name: str, content: bytes) -> bytes:
    """Refuses before any row is unpacked. Saving checks too, so that what is written opens."""
    if name != "matches":  # each unit has many
        limits.check_shape(row_count(pq.read_metadata(pa.py_buffer(content))), 1)
    check_parquet_size(pa.py_buffer(content))
    return content


def read_member(name: str, content: bytes) -> pd.DataFrame:
    return pd.read_parquet(pa.BufferReader(checked_member(name, content)))
