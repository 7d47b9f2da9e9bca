"""What the reader made of an earlier file, for a later one that is too short to show it.

A record keeps most findings only as the sentences of its notes, so they are read back from those.
"""

import re
from dataclasses import dataclass
from typing import Self

import pandas as pd

from ahb.tables.notation import PLAIN_NUMBER
from ahb.tables.reading.options import DATE_ORDERS, ReadOptions, separator_name
from ahb.tables.reading.record import ReadingRecord, record_of


@dataclass(frozen=True)
class Precedent:
    record: ReadingRecord

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """A table that came from no file sets none."""
        return cls(record_of(table) or ReadingRecord(ReadOptions(), (), ()))

    def decimal(self, separator: str) -> str | None:
        """For a text file. One with another separator may well have another mark."""
        is_same = self._said("format", "separated by (.*)\\.$") == [separator_name(separator)]
        is_known = self.record.corrections.decimal or self._said("decimal", "(.+)")
        return self.record.decimal if is_same and is_known else None

    def date_order(self, column: str) -> str | None:
        """That of the column, or else the one that all the file's dates had."""
        orders = {words: order for order, words in DATE_ORDERS.items()}
        pattern = f"were read ({'|'.join(orders)})\\.$"
        told = set(self._said("dates", pattern, column) or self._said("dates", pattern))
        return orders[told.pop()] if len(told) == 1 else self.record.corrections.date_order

    def symbols(self, column: str) -> list[str]:
        """Those that were dropped from its numbers, such as "$" or "kg"."""
        told = self._said("type", "^Dropped (.*?) from the numbers", column)
        return re.findall('"([^"]+)"', "".join(told))

    def declared_missing(self, column: str) -> list[tuple[float, float]]:
        """The closed ranges that an SPSS file declared."""
        told = self._said("missing", "the file declares (.*) missing\\.$", column)
        ranges = (part.split(" to ") for each in told for part in each.split(", "))
        return [
            (float(ends[0]), float(ends[-1]))
            for ends in ranges
            if all(re.fullmatch(f"{PLAIN_NUMBER}|-?inf", end) for end in ends)
        ]

    def showed_value_labels(self, column: str) -> bool:
        told = self._said("labels", "(shows its value labels)", column)
        return bool(told) or column in self.record.value_labels

    def _said(self, subject: str, pattern: str, column: str | None = None) -> list[str]:
        return [
            found[1]
            for note in self.record.notes
            if note.code == f"reading.{subject}"
            and (column is None or column in note.columns)
            and (found := re.search(pattern, note.text))
        ]
