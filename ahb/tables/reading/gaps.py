"""Copies of a workbook with its empty stretches closed up.

The library lays out every cell between a sheet's corners, so one far cell would cost gigabytes.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import BinaryIO
from xml.etree import ElementTree

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from ahb.tables import limits

_HARMLESS_CELLS = 1_000_000
_BYTES_PER_CELL = 8  # no sheet that is full has less XML than this for each cell
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^>]*?\s)??r=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
_CELL_WITHOUT_PLACE = re.compile(rb"<(?:\w+:)?c(?:>|\s(?![^>]*\br=))")
_TABLE_OR_ROW = re.compile(
    rb"<table:table[\s>]|<table:table-row(?=[\s/>])(?P<settings>[^>]*)>"
    rb"(?P<empty>(?:\s*<table:table-cell(?![^>]*value)[^>]*/>)*\s*</table:table-row>)?"
)
_REPEATS = re.compile(rb"""table:number-rows-repeated=["'](\d+)["']""")


def closed_in_excel(file: BinaryIO, sheet: str) -> tuple[BinaryIO, list[int], list[int]] | None:
    """If it is worth it: the copy, and where each of the sheet's rows and columns really lies."""
    with zipfile.ZipFile(file) as archive:
        parts = dict(_sheet_parts(archive))
        if sheet not in parts:
            return None
        xml = archive.read(parts[sheet])
        letters, numbers = _distinct_places(xml)
        columns = sorted(xl_cell_to_rowcol(f"{each.decode()}1")[1] for each in letters)
        lines = sorted(int(each) - 1 for each in numbers)
        area = (lines[-1] + 1) * (columns[-1] + 1) if lines else 0
        if area <= _HARMLESS_CELLS + len(xml) // _BYTES_PER_CELL or _CELL_WITHOUT_PLACE.search(xml):
            return None
        letter = {
            xl_col_to_name(old).encode(): xl_col_to_name(new).encode()
            for new, old in enumerate(columns)
        }
        number = {old + 1: b"%d" % new for new, old in enumerate(lines, 1)}

        def moved(cell: re.Match[bytes]) -> bytes:
            before, after = xml[cell.start() : cell.start(1)], xml[cell.end(2) : cell.end()]
            return before + letter[cell[1]] + number[int(cell[2])] + after

        changes = dict.fromkeys(parts.values(), b"") | {parts[sheet]: _FILLED_CELL.sub(moved, xml)}
        return _copy(archive, changes), lines, columns


def closed_in_opendocument(file: BinaryIO) -> tuple[BinaryIO, list[list[int]]] | None:
    """The copy, in which no empty row repeats, and for each sheet where its rows really lie."""
    sheets: list[list[int]] = []
    line = 0

    def once(found: re.Match[bytes]) -> bytes:
        nonlocal line
        if found["settings"] is None:
            sheets.append([])
            line = 0
            return found[0]
        repeats = _REPEATS.search(found["settings"])
        count = int(repeats[1]) if repeats else 1
        is_empty = found["empty"] is not None or found["settings"].endswith(b"/")
        if not is_empty:
            limits.check_shape(len(sheets[-1]) + count - 1, 1)
        sheets[-1].extend(range(line, line + (1 if is_empty else count)))
        line += count
        return _REPEATS.sub(b"", found[0]) if is_empty else found[0]

    with zipfile.ZipFile(file) as archive:
        if "content.xml" not in archive.namelist():
            return None
        xml = _TABLE_OR_ROW.sub(once, archive.read("content.xml"))
        return _copy(archive, {"content.xml": xml}), sheets


def _distinct_places(xml: bytes) -> tuple[set[bytes], set[bytes]]:
    """The letters and the numbers of the cells with content, a block at a time to spare memory."""
    letters: set[bytes] = set()
    numbers: set[bytes] = set()
    start = 0
    while start < len(xml):
        end = xml.find(b">", start + (1 << 22)) + 1 or len(xml)
        places = _FILLED_CELL.findall(xml, start, end)
        letters.update(place[0] for place in places)
        numbers.update(place[1] for place in places)
        start = end
    return letters, numbers


def _sheet_parts(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    """Each sheet's name, and the member that holds it."""
    members = set(archive.namelist())
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= members:
        return
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        member = "xl/" + targets.get(link, "").lstrip("/").removeprefix("xl/")
        if member in members:
            yield sheet.attrib["name"], member


def _copy(archive: zipfile.ZipFile, changes: dict[str, bytes]) -> BinaryIO:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as copy:
        for member in archive.namelist():
            copy.writestr(member, changes[member] if member in changes else archive.read(member))
    content.seek(0)
    return content
