"""A Parquet file as a DataFrame in which no whole number and no date has changed."""

from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ahb.tables import limits
from ahb.tables.parquet_size import check_parquet_size, row_count

# A gap would turn whole numbers into floats, which cannot hold a long ID.
_WHOLE_NUMBERS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


def load_parquet(path: Path) -> pd.DataFrame:
    # In nanoseconds, the default, the timestamps of Spark and Hive overflow after the year 2262.
    with pq.ParquetFile(path, coerce_int96_timestamp_unit="us") as file:
        limits.check_shape(row_count(file.metadata), file.metadata.num_columns)
        check_parquet_size(path)
        table = file.read()
    for at, column in enumerate(table.schema):
        if pa.types.is_decimal(column.type):
            table = table.set_column(at, column.name, _from_decimals(table.column(at)))
    # Without pandas' metadata a stored index is a column like any other.
    frame = table.to_pandas(ignore_metadata=True, types_mapper=_WHOLE_NUMBERS.get)
    described = (table.schema.pandas_metadata or {}).get("columns", [])
    for column in described:  # Parquet itself keeps no categories of numbers
        if column["pandas_type"] == "categorical" and column["field_name"] in frame:
            frame[column["field_name"]] = frame[column["field_name"]].astype("category")
    return frame.rename(columns={"__index_level_0__": "rownames"})


def _from_decimals(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Whole numbers stay exact, as text if need be. Others become the nearest float64."""
    with suppress(pa.ArrowInvalid):
        whole = pc.cast(cells, pa.decimal256(76, 0))
        with suppress(pa.ArrowInvalid):
            return pc.cast(whole, pa.int64())
        return pc.cast(whole, pa.string())
    return pc.cast(pc.cast(cells, pa.string()), pa.float64())
