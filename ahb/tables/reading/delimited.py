"""CSV, TSV and their like, as columns of text."""

import io
import math
import re
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import charset_normalizer
import pyarrow.compute as pc

from ahb.errors import InputError
from ahb.tables import limits
from ahb.tables.reading.files import SAVE_AS
from ahb.tables.reading.grid import Grid
from ahb.tables.reading.layout import SAMPLE_ROWS, Layout, find_layout
from ahb.tables.reading.notes import Notes, counted
from ahb.tables.reading.options import ReadOptions, separator_name
from ahb.tables.reading.quoting import numbered_rows
from ahb.tables.reading.ragged import fill_grid
from ahb.tables.reading.separator import guess_separator, usual_width
from ahb.tables.reading.text_column import PADDING, TextColumn

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1e]")
_RULE = re.compile(r"(?=.*---)[-+|:,;\s]+")  # as SQL clients and Markdown draw them


def read_delimited(
    path: Path, name: str, options: ReadOptions, notes: Notes
) -> tuple[dict[str, TextColumn], ReadOptions]:
    encoding = options.encoding or _encoding_of(path, name)
    options = replace(options, encoding=encoding)
    try:
        with path.open(encoding=encoding, newline="") as file:
            return _read(file, name, _ends_with_line(path), options, notes)
    except UnicodeError:
        raise InputError(
            f'"{name}" is not {encoding} text throughout. Set another encoding, or save it again '
            "as UTF-8."
        ) from None


def _encoding_of(path: Path, name: str) -> str:
    # Its score for mess is meant for prose, and takes a UTF-8 column of "€5" for Windows-1252.
    # With next to nothing to score, it takes the first encoding that decodes the whole file.
    match = charset_normalizer.from_bytes(
        path.read_bytes(), cp_isolation=_ENCODINGS, steps=1, chunk_size=1, threshold=math.inf
    ).best()
    if match is None:
        raise _not_text(name)
    return match.encoding


def _ends_with_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2))  # UTF-16 takes two bytes
        return re.search(rb"[\r\n]", file.read()) is not None


def _not_text(name: str) -> InputError:
    return InputError(
        f'"{name}" is not text in a usual encoding, nor in a known format. If it is text, set '
        f"the encoding. {SAVE_AS}"
    )


def _read(
    file: io.TextIOWrapper, name: str, ends_with_line: bool, options: ReadOptions, notes: Notes
) -> tuple[dict[str, TextColumn], ReadOptions]:
    opening = file.read(10_000)
    if len(_CONTROL_CHARACTERS.findall(opening)) > len(opening) / 4:
        raise _not_text(name)
    file.seek(0)
    sample_size = SAMPLE_ROWS + min(options.header_row or 0, limits.MAX_ROWS)
    lines = list(islice(file, sample_size))
    limits.check_line_length(max(map(len, lines), default=0))
    separator = options.separator
    if lines:
        lines[0] = lines[0].lstrip("\ufeff")
        if declared := re.fullmatch(r'"?sep=([^"\r\n])"?[,;\t]*\s*', lines[0], re.IGNORECASE):
            separator, lines[0] = separator or declared[1], "\n"
    lines = _without_decoration(lines)
    separator = separator or guess_separator(lines)
    notes.say(f"Read as {options.encoding} text, separated by {separator_name(separator)}.")

    rows = numbered_rows(chain(lines, file), separator, notes)
    sample = list(islice(rows, sample_size))
    cells = [row for _, row in sample]
    if not any(cell.strip(PADDING) for row in cells for cell in row):
        raise InputError(f'"{name}" is empty, or starts with {SAMPLE_ROWS} empty rows. Check it.')
    limits.check_shape(0, max(map(_filled_width, cells)))
    layout = find_layout(cells, options.header_row, notes)
    named = _filled_width(layout.header)
    width = _width(cells, layout, named)
    grid = Grid(width)
    fill_grid(grid, chain(sample[layout.start :], rows), named, separator, ends_with_line, notes)
    header = layout.header
    if width == 1 and header and re.search(r"[,;\t|]", header[0]):
        notes.caution(
            "The file has one column only. Set the separator, or remove the quotation marks "
            "around whole lines."
        )
    if header and width > len(header) and not grid.is_blank(width - 1):
        quoted = lines[min(layout.header_row, len(lines)) - 1].startswith('"')
        header = _with_row_names(layout, grid, quoted or separator in " \t", notes)
    options = replace(options, separator=separator, header_row=layout.header_row)
    return grid.named_columns(header, name, notes), options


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
    return max((at for at, cell in enumerate(row, 1) if cell), default=0)


def _with_row_names(layout: Layout, grid: Grid, as_r_writes: bool, notes: Notes) -> list[str]:
    first = grid.column(0)
    if not as_r_writes or pc.count_distinct(first).as_py() < len(first):
        raise InputError(
            f"The header in row {layout.header_row} has {counted(len(layout.header), 'name')}, "
            f"but the rows have {grid.width} cells. Add the missing name, put quotation marks "
            "around cells that hold the separator, or set the separator."
        )
    notes.caution(
        "The header is one name short, as R writes it, so the first column was taken for row "
        'names and called "rownames".'
    )
    return ["rownames", *layout.header]
