"""Choosing one of the tables in a file: a workbook's sheet, or a SAS data set."""

from collections.abc import Sequence

from ahb.errors import quoted, require_name
from ahb.tables.reading.notes import Notes


def sheet_named(wanted: str, sheets: Sequence[str], noun: str) -> str:
    if wanted not in sheets and wanted.isdecimal() and 1 <= int(wanted) <= len(sheets):
        return sheets[int(wanted) - 1]
    require_name(wanted, sheets, noun)
    return wanted


def tell_choice(name: str, sheets: Sequence[str], noun: str, asked: bool, notes: Notes) -> None:
    others, notes = quoted(each for each in sheets if each != name), notes.about("sheet")
    if others and not asked:
        notes.caution(f'Read the {noun} "{name}". Set the sheet to read {others}.', others)
    else:
        notes.say(f'Read the {noun} "{name}".')
