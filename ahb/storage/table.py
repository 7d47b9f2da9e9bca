"""Any user's DataFrame as a Parquet-safe one and a JSON description, and back.

Parquet wants unique text names and one type per column; a DataFrame promises neither.
"""

import json
from typing import Any, NotRequired

import numpy as np
import pandas as pd
import pyarrow as pa
from typing_extensions import TypedDict

from ahb.storage.reading import with_precedent
from ahb.tables.labels import column_labels, with_labels
from ahb.tables.reading.record import ReadingRecord, record_of, with_record


class TableDescription(TypedDict):
    index: list[Any]  # names
    columns: list[Any]
    types: list[dict[str, Any]]  # how each level of the index, then each column, is stored
    reading: NotRequired[ReadingRecord | None]  # if the table came from a file
    labels: NotRequired[dict[str, str]]  # those that it came with


def pack_table(table: pd.DataFrame) -> tuple[pd.DataFrame, TableDescription]:
    levels = [table.index.get_level_values(i).to_series() for i in range(table.index.nlevels)]
    columns = [*levels, *(table.iloc[:, c] for c in range(table.shape[1]))]
    packed = [_pack_column(column.reset_index(drop=True)) for column in columns]
    frame = pd.DataFrame({str(c): values for c, (values, _) in enumerate(packed)})
    return frame, {
        "index": [_json_value(name) for name in table.index.names],
        "columns": [_json_value(name) for name in table.columns],
        "types": [description for _, description in packed],
        "reading": record_of(table),
        "labels": column_labels(table),
    }


def unpack_table(frame: pd.DataFrame, description: TableDescription) -> pd.DataFrame:
    columns = [_unpack_column(frame[str(c)], how) for c, how in enumerate(description["types"])]
    levels = len(description["index"])
    table = pd.DataFrame(dict(enumerate(columns))).set_index(list(range(levels)))
    table.index.names = [_python_value(name) for name in description["index"]]
    table.columns = pd.Index([_python_value(name) for name in description["columns"]])
    table, record = with_labels(table, description.get("labels", {})), description.get("reading")
    return table if record is None else with_record(table, with_precedent(record))


def _pack_column(column: pd.Series) -> tuple[pd.Series, dict[str, Any]]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = [_json_value(category) for category in column.cat.categories]
        return column.cat.codes, {"categories": categories, "ordered": bool(column.cat.ordered)}
    if _parquet_keeps(column):
        return column, {"object": bool(column.dtype == object)}
    return column.map(lambda cell: json.dumps(_json_value(cell))).astype(str), {"json": True}


def _parquet_keeps(column: pd.Series) -> bool:
    if column.dtype == object and pd.api.types.infer_dtype(column).startswith("mixed"):
        return False
    try:
        pa.array(column)
    except (pa.ArrowException, TypeError, OverflowError):
        return False
    return True


def _unpack_column(column: pd.Series, how: dict[str, Any]) -> pd.Series:
    if "categories" in how:
        categories = [_python_value(category) for category in how["categories"]]
        return pd.Series(pd.Categorical.from_codes(column, categories, how["ordered"]))
    if how.get("json"):
        return pd.Series([_python_value(json.loads(cell)) for cell in column], dtype=object)
    return column.astype(object) if how["object"] else column


def _json_value(value: Any) -> Any:
    """Numbers, text, tuples and timestamps keep their type. Anything else becomes its text."""
    if isinstance(value, tuple):
        return [_json_value(part) for part in value]
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, pd.Timestamp):
        return {"timestamp": value.isoformat()}
    if isinstance(value, np.bool_ | np.integer | np.floating):
        return value.item()
    return value if isinstance(value, str | int | float) else str(value)


def _python_value(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(_python_value(part) for part in value)
    return pd.Timestamp(value["timestamp"]) if isinstance(value, dict) else value
