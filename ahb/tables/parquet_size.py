"""How large a Parquet file is once unpacked, found without unpacking it."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ahb.tables import limits

_WIDTHS = {"BOOLEAN": 1, "INT32": 4, "FLOAT": 4, "BYTE_ARRAY": 4, "INT96": 12}  # others have 8
_ROWS_AT_ONCE = {True: 65_536, False: 64}  # by whether text stays packed in its dictionary


def row_count(about: pq.FileMetaData) -> int:
    groups = map(about.row_group, range(about.num_row_groups))
    return max(about.num_rows, sum(group.num_rows for group in groups))


def check_parquet_size(source: Path | pa.Buffer) -> None:
    """The sizes that a file states count a repeated value once, so they can be far too small."""
    about = pq.read_metadata(source)
    size, most_repeated = 0, 0
    repeating: dict[str, bool] = {}  # columns of text, and whether a dictionary can hold them
    for group in map(about.row_group, range(about.num_row_groups)):
        for at in range(about.num_columns):
            chunk, column = group.column(at), about.schema.column(at)
            fixed = chunk.num_values * (column.length or _WIDTHS.get(chunk.physical_type, 8))
            size += max(fixed, chunk.total_uncompressed_size)
            by_prefix = "DELTA_BYTE_ARRAY" in chunk.encodings
            by_index = any("DICTIONARY" in encoding for encoding in chunk.encodings)
            if chunk.physical_type == "BYTE_ARRAY" and (by_prefix or by_index):
                most_repeated += chunk.num_values * chunk.total_uncompressed_size
                fits = column.logical_type.type in ("STRING", "NONE") and not any(
                    encoding.startswith("DELTA") for encoding in chunk.encodings
                )
                repeating[column.path] = fits and repeating.get(column.path, True)
    limits.check_unpacked_size(size)
    if size + most_repeated <= limits.MAX_UNPACKED_BYTES:
        return
    size -= _stated_size(about, repeating)
    for packed, rows in _ROWS_AT_ONCE.items():
        if paths := [path for path, fits in repeating.items() if fits == packed]:
            with pq.ParquetFile(source, read_dictionary=paths if packed else None) as file:
                for group in range(about.num_row_groups):
                    for batch in file.iter_batches(rows, [group], paths):
                        size += sum(map(_unpacked_size, batch.columns))
                        limits.check_unpacked_size(size)


def _stated_size(about: pq.FileMetaData, paths: dict[str, bool]) -> int:
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = (group.column(at) for group in groups for at in range(about.num_columns))
    return sum(chunk.total_uncompressed_size for chunk in chunks if chunk.path_in_schema in paths)


def _unpacked_size(cells: pa.Array) -> int:
    if isinstance(cells, pa.DictionaryArray):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    if isinstance(cells, pa.StructArray):
        return sum(map(_unpacked_size, cells.flatten()))
    return _unpacked_size(cells.values) if pa.types.is_nested(cells.type) else cells.nbytes
