"""The largest input that is accepted. Each limit lies above real use, and is checked early."""

from ahb.errors import InputError

MAX_FILE_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 250_000_000
MAX_LINE_LENGTH = 5_000_000
MAX_LEVELS = 500


class LimitError(InputError):
    """The input is sound, but too large."""


def check_file_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise LimitError(
            f'"{name}" is larger than the limit of {MAX_FILE_BYTES / 1e6:,g} MB. '
            "Keep only the columns that you need, or save it as Parquet."
        )


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise LimitError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e6:,g} MB. "
            "Keep only the rows and columns that you need."
        )


def check_line_length(length: int) -> None:
    if length > MAX_LINE_LENGTH:
        raise LimitError(
            f"The file has a line of {length:,} characters, and the limit is "
            f"{MAX_LINE_LENGTH:,}. Export it again with one line for each row."
        )


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table that has, or has already reached, this shape."""
    for count, limit, what in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise LimitError(
                f"The table has at least {count:,} {what}, and the limit is {limit:,}. "
                "Keep only the columns that you need, or a random sample of the rows."
            )
