"""How a file was read, for an earlier run that kept only the notes about it.

The patterns are of the notes as they were stored, and must stay however the reader's are reworded.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from ahb.tables.reading.precedent import Precedent
from ahb.tables.reading.record import ReadingRecord

_SEPARATORS = {"tabs": "\t", "semicolons": ";", "bars": "|", "commas": ",", "spaces": " "}
_DATE_ORDERS = {"day": "dmy", "month": "mdy"}


def with_precedent(record: ReadingRecord) -> ReadingRecord:
    if record.precedent != Precedent():
        return record

    def said(subject: str, pattern: str) -> Iterator[tuple[str, str]]:
        """Each note's column, and the pattern's group."""
        for note in record.notes:
            if note.code == f"reading.{subject}" and (found := re.search(pattern, note.text)):
                yield "".join(note.columns), found[1]

    found = Precedent()
    if record.decimal and (record.corrections.decimal or any(said("decimal", "(.)"))):
        for _, name in said("format", r"separated by (.*)\.$"):
            found.decimals[_SEPARATORS.get(name, name[1:-1])] = record.decimal
    for column, first in said("dates", r"were read (day|month) first\.$"):
        found.date_orders[column] = _DATE_ORDERS[first]
    for column, listed in said("type", "^Dropped (.*?) from the numbers"):
        found.symbols[column] = re.findall('"([^"]+)"', listed)
    for column, listed in said("missing", r"the file declares (.*) missing\.$"):
        ranges = (each.split(" to ") for each in listed.split(", "))
        found.missing[column] = [(ends[0], ends[-1]) for ends in ranges]
    without_codes = {column: dict[str, str]() for column, _ in said("labels", "(shows its value)")}
    return replace(record, precedent=found, value_labels={**without_codes, **record.value_labels})
