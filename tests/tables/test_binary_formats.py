""".xls, .xlsb and .sas7bdat. No dependency writes them, so each has a bare writer here."""

import io
import zipfile
from struct import pack, pack_into

import numpy as np
import pandas as pd
import pytest

from ahb.errors import InputError
from ahb.tables import limits


def sheet_cells(table):
    for row, cells in enumerate([list(table), *table.astype(object).to_numpy()]):
        yield row, [(column, cell) for column, cell in enumerate(cells) if pd.notna(cell)]


def xls(table):
    def record(kind, body=b""):
        return pack("<HH", kind, len(body)) + body

    def begin(part):
        return record(0x809, pack("<HH12x", 0x600, part))

    def book(sheet_start):
        sheet = record(0x85, pack("<I2xBx4s", sheet_start, 4, b"Data"))
        return begin(0x05) + record(0x42, pack("<H", 1200)) + sheet + record(0x0A)

    stream = book(len(book(0))) + begin(0x10)
    for row, cells in sheet_cells(table):
        for column, cell in cells:
            place = pack("<HH2x", row, column)
            if isinstance(cell, str):
                stream += record(0x204, place + pack("<HB", len(cell), 1) + cell.encode("utf-16le"))
            else:
                stream += record(0x203, place + pack("<d", cell))
    return compound_file(stream + record(0x0A))


def compound_file(stream):
    """A header, a sector that chains the others, a directory and the one stream."""
    free, end, sectors = -1, -2, max(8, -(-len(stream) // 512))

    def entry(name, kind, child, start, size):
        name = f"{name}\0".encode("utf-16le")
        return pack("<64sHBxiii36xiQ", name, len(name), kind, free, free, child, start, size)

    header = pack("<8s16x5H10x", bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 3, 0xFFFE, 9, 6)
    header += pack("<9i", 1, 1, 0, 4096, end, 0, end, 0, 0)
    chain = pack(f"<{sectors + 2}i", -3, end, *range(3, sectors + 2), end)
    folder = entry("Root Entry", 5, 1, end, 0) + entry("Workbook", 2, free, 2, 512 * sectors)
    start = header.ljust(512, b"\xff") + chain.ljust(512, b"\xff") + folder.ljust(512, b"\0")
    return start + stream.ljust(512 * sectors, b"\0")


def xlsb(table):
    def record(kind, body=b""):
        return bytes([kind, 1, len(body)] if kind > 127 else [kind, len(body)]) + body

    def text(value):
        return pack("<I", len(value)) + value.encode("utf-16le")

    sheet = record(0x81) + record(0x94, pack("<4I", 0, len(table), 0, table.shape[1] - 1))
    sheet += record(0x91)
    for row, cells in sheet_cells(table):
        sheet += record(0, pack("<I13x", row))
        for column, cell in cells:
            kind, value = (6, text(cell)) if isinstance(cell, str) else (5, pack("<d", cell))
            sheet += record(kind, pack("<I4x", column) + value)
    listed = record(0x9C, pack("<II", 0, 1) + text("rId1") + text("Data"))
    link = '<Relationships><Relationship Id="rId1" Type="{}" Target="{}"/></Relationships>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("_rels/.rels", link.format(f"{kinds}/officeDocument", "xl/workbook.bin"))
        archive.writestr("xl/workbook.bin", record(0x83) + listed + record(0x90) + record(0x84))
        archive.writestr(
            "xl/_rels/workbook.bin.rels", link.format(f"{kinds}/worksheet", "worksheets/sheet1.bin")
        )
        archive.writestr("xl/worksheets/sheet1.bin", sheet + record(0x92) + record(0x82))
    return content.getvalue()


def sas7bdat(table):
    """A header, a page that describes the columns, and a page of rows."""
    size, rows = 16_384, b""
    for cells in table.astype(object).to_numpy():
        for cell in cells:
            rows += cell.encode().ljust(16) if isinstance(cell, str) else pack("<d", cell)
    words, names, kinds, offset = bytes(36), b"", b"", 0
    for name, column in table.items():
        width, kind = (16, 2) if column.dtype == "str" else (8, 1)
        names += pack("<2xHH2x", len(words), len(name))
        kinds += pack("<II2xBx", offset, width, kind)
        words, offset = words + name.encode().ljust(8), offset + width
    parts = [
        pack("<I16xII452x", 0xF7F7F7F7, offset, len(table)),
        pack("<II4x", 0xF6F6F6F6, table.shape[1]),
        pack("<iH", -3, len(words) - 8) + words[2:],
        pack("<iH6x", -1, len(names) + 8) + names + bytes(8),
        pack("<iH6x", -4, len(kinds) + 8) + kinds + bytes(8),
    ]
    about, start = pack("<16x3H2x", 0, len(parts), len(parts)), 24 + 12 * len(parts)
    for part in parts:
        about += pack("<II4x", start, len(part))
        start += len(part)
    header = bytearray(1024)
    header[12:32] = bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011")
    pack_into("<B2xBxBxc30xB", header, 32, 0x22, 0x22, 1, b"1", 20)  # 32-bit, little-endian, UTF-8
    pack_into("<3I8x8s", header, 196, len(header), size, 2, b"9.0401M0")
    pages = about + b"".join(parts), pack("<16x3H2x", 0x100, len(table), 0) + rows
    return bytes(header) + b"".join(page.ljust(size, b"\0") for page in pages)


pytestmark = pytest.mark.parametrize("write", [xls, xlsb, sas7bdat])


def test_the_table_reads_back(people, read, write):
    people.loc[3, ["score", "city"]] = np.nan, ""
    table = read(write(people)).table
    pd.testing.assert_frame_equal(table, people.replace("", np.nan), check_exact=True)


def test_a_cut_off_file_gets_a_message(people, read, write):
    content = write(people)
    for share in (0.013, 0.51, 0.93):
        with pytest.raises(InputError, match=r'"study\.csv" .*cut off'):
            read(content[: int(len(content) * share)])


def test_the_row_limit_holds(people, read, monkeypatch, write):
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    with pytest.raises(InputError, match="rows, and the limit is 100"):
        read(write(people))
