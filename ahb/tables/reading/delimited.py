"""CSV, TSV and their like, as columns of text."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ahb.errors import InputError
from ahb.tables import limits
from ahb.tables.read_options import ReadOptions, separator_name
from ahb.tables.reading.body import gathered, named_columns
from ahb.tables.reading.files import SAVE_AS
from ahb.tables.reading.irregular import numbered_rows, split_irregular
from ahb.tables.reading.layout import SAMPLE_ROWS, Layout, find_layout
from ahb.tables.reading.notes import Notes, counted
from ahb.tables.reading.separator import guess_separator, usual_width
from ahb.tables.text import TextColumn

_BLOCK_BYTES = 1 << 20  # at least: a small block stays in the cache
_BLOCK_BYTES_PER_COLUMN = 1 << 13
_BYTES = pa.large_binary()
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1e]")
_RULE = re.compile(r"(?=.*---)[-+|:,;\s]+")  # as SQL clients and Markdown draw them


def read_delimited(
    path: Path, name: str, options: ReadOptions, notes: Notes
) -> tuple[dict[str, TextColumn], ReadOptions]:
    sample_size = SAMPLE_ROWS + min(options.header_row or 0, limits.MAX_ROWS)
    encoding, head, rest = _decoded(path, name, options.encoding, sample_size)
    limits.check_line_length(max(map(len, head), default=0))
    separator, on_rows = options.separator, notes.about("rows")
    if head:
        head[0] = head[0].lstrip("\ufeff")
        if declared := re.fullmatch(r'"?sep=([^"\r\n])"?[,;\t]*\s*', head[0], re.IGNORECASE):
            separator, head[0] = separator or declared[1], "\n"
    head = _without_decoration(head)
    separator = separator or guess_separator(head)
    notes.say(f"Read as {encoding} text, separated by {separator_name(separator)}.")

    text = b"".join(["".join(head).encode(), rest])
    del rest  # it holds another copy of the file
    rows = numbered_rows(chain(head, _lines(text, _size(head))), separator, on_rows)
    sample = list(islice(rows, sample_size))
    cells = [row for _, row in sample]
    limits.check_shape(0, max(map(_filled_width, cells), default=0))
    layout = find_layout(cells, options.header_row, f'"{name}"', notes)
    header, named, data = layout.header, _filled_width(layout.header), sample[layout.start :]
    width, columns = _width(cells, layout, named), None
    if data and data[0][0] <= len(head):
        columns = _split_regular(text, _size(head[: data[0][0] - 1]), separator, width)
    if columns is None:
        is_whole = text[-9:].rstrip(b"\x1a").endswith((b"\r", b"\n"))
        columns = split_irregular(chain(data, rows), width, named, separator, is_whole, on_rows)
    if width == 1 and header and re.search(r"[,;\t|]", header[0]):
        way_out = "Set the separator, or remove the quotation marks around whole lines."
        notes.caution(f"The file has one column only. {way_out}")
    if header and width > len(header) and not columns[-1].is_blank:
        quoted = head[min(layout.header_row, len(head)) - 1].startswith('"')
        header = _with_row_names(layout, columns, quoted or separator in " \t", notes)
    options = replace(options, encoding=encoding, separator=separator, header_row=layout.header_row)
    return named_columns(dict(enumerate(columns)), header, name, notes), options


def _decoded(
    path: Path, name: str, encoding: str | None, lines: int
) -> tuple[str, list[str], memoryview]:
    """The encoding, the first lines, and the rest as UTF-8."""
    not_text = InputError(
        f'"{name}" is not text in a usual encoding, nor in a known format. If it is text, set '
        f"the encoding. {SAVE_AS}"
    )
    if not encoding:
        # Its score for mess is meant for prose, and takes a UTF-8 column of "€5" for Windows-1252.
        # With next to nothing to score, it takes the first encoding that decodes the whole file.
        options: Any = {"cp_isolation": _ENCODINGS, "steps": 1, "chunk_size": 1}
        match = charset_normalizer.from_path(path, threshold=math.inf, **options).best()
        if match is None:
            raise not_text
        encoding, match = codecs.lookup(match.encoding).name, None
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(whole := path.read_bytes(), True)
        whole = whole if encoding == "utf-8" else text.encode()
    except UnicodeError:
        way_out = "Set another encoding, or save it again as UTF-8."
        raise InputError(f'"{name}" is not {encoding} text throughout. {way_out}') from None
    head = list(islice(_lines(whole), lines))
    opening = "".join(head)[:10_000]
    if len(_CONTROL_CHARACTERS.findall(opening)) > len(opening) / 4:
        raise not_text
    return encoding, head, memoryview(whole)[_size(head) :]


def _size(lines: list[str]) -> int:
    return len("".join(lines).encode())


def _lines(text: bytes, start: int = 0) -> Iterator[str]:
    file = io.BytesIO(text)
    file.seek(start)
    return io.TextIOWrapper(file, "utf-8", newline="")


def _split_regular(text: bytes, start: int, separator: str, width: int) -> list[TextColumn] | None:
    """By Arrow, if each line is a row of `width` cells and quotation marks only enclose cells."""
    if separator == " " or not separator.isascii():
        return None
    ends = rf"\x{ord(separator):02x}\r\n"
    regular = rf'^(("([^"\r\n]|"")*"|[^"{ends}]*)([{ends}]|$))*$'
    body, has_quotes = memoryview(text)[start:], text.find(b'"', start) >= 0
    if has_quotes and not pc.match_substring_regex(pa.scalar(body, _BYTES), regular).as_py():
        return None
    names, block = list(map(str, range(width))), max(_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * width)
    try:
        batches = pyarrow.csv.open_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names, block_size=block, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
        columns = gathered((batch.columns for batch in batches), width)
    except pa.ArrowInvalid:
        return None
    longest = max(pc.max(pc.binary_length(cells.text)).as_py() or 0 for cells in columns)
    return columns if longest <= csv.field_size_limit() else None


def _without_decoration(lines: list[str]) -> list[str]:
    """Blank the rules around a header, and opening comments but the last, which may be a header."""
    lines = ["\n" if _RULE.fullmatch(line) else line for line in lines[:3]] + lines[3:]
    count = next((at for at, line in enumerate(lines) if not re.match(r"#[\s#]", line)), 0)
    return ["\n"] * (count - 1) + lines[count - 1 :] if count > 1 else lines


def _width(rows: list[list[str]], layout: Layout, named: int) -> int:
    width = usual_width(rows[layout.start :])
    # Rows may be one cell wider than the header: R's row names, or a separator at their end.
    if layout.header and not named <= width <= len(layout.header) + 1:
        width = len(layout.header)
    if width > limits.MAX_COLUMNS:  # a spreadsheet also exports columns that are only formatted
        width = max(map(_filled_width, rows))
    return width


def _filled_width(row: list[str]) -> int:
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def _with_row_names(
    layout: Layout, columns: list[TextColumn], as_r_writes: bool, notes: Notes
) -> list[str]:
    if not as_r_writes or len(pd.unique(columns[0].codes)) < len(columns[0]):
        raise InputError(
            f"The header in row {layout.header_row} has {counted(len(layout.header), 'name')}, "
            f"but the rows have {len(columns)} cells. Add the missing name, put quotation marks "
            "around cells that hold the separator, or set the separator."
        )
    notes.about("header").caution(
        "The header is one name short, as R writes it, so the first column was taken for row "
        'names and called "rownames".'
    )
    return ["rownames", *layout.header]
