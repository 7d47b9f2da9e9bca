"""What a workbook holds that reading its cells' values misses."""

import re
import zipfile
from pathlib import Path

from ahb.tables.reading.notes import Notes


def caution_unread(path: Path, notes: Notes) -> None:
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            return
    with zipfile.ZipFile(path) as archive:

        def holds(parts: str, pattern: bytes) -> bool:
            names = (name for name in archive.namelist() if re.fullmatch(parts, name))
            return any(re.search(pattern, archive.read(name)) for name in names)

        # Libraries that write formulas leave it to the spreadsheet program to work them out.
        is_stale = holds("xl/workbook.xml", b'fullCalcOnLoad="(1|true)"')
        if is_stale and holds("xl/worksheets/.*xml", b"<f[ >]"):
            notes.caution(
                "The workbook has formulas that may never have been calculated, which read as "
                "empty or 0. Open it in a spreadsheet program, recalculate it and save it."
            )
        if holds("content.xml", b'number-rows-spanned="(?!1")'):
            notes.caution(
                "The workbook has cells merged over several rows, which may count for the first "
                "row only. Save it as an Excel file, where they count for each."
            )
