"""A table as a paper prints it, for the report, the dashboard, Word, Excel and a DataFrame."""

from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from ahb.wording.text import without_isolates

WITHHELD, ABSENT = "withheld", "–"


class _NotedFrame(pd.DataFrame):
    """It shows whole, and with its notes. What is made from it is a plain DataFrame."""

    def __repr__(self) -> str:
        return "\n".join([self.to_string(), *self.attrs.get("notes", ())])

    def _repr_html_(self) -> str:
        notes = (f"<p><small>{escape(note)}</small></p>" for note in self.attrs.get("notes", ()))
        # Without the classes, a notebook would set what lies between dollar signs as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{self.to_html()}{"".join(notes)}</div>'


class Row(NamedTuple):
    subject: str  # such as a covariate
    detail: str  # such as "mean (SD)", or a level
    cells: tuple[str, ...] = ()  # none in a heading
    indented: bool = False  # under a row that names the subject
    over: bool = False  # its last cell is past the usual limit

    @property
    def label(self) -> str:
        return self.detail if self.indented else ", ".join(filter(None, self[:2]))


@dataclass(frozen=True)
class PrintedTable:
    name: str  # such as "Table 1"
    title: str
    stub: str  # the title of the rows' labels
    columns: tuple[tuple[str, str], ...]  # each one's spanning title, which may be empty, and own
    rows: tuple[Row, ...]
    notes: tuple[str, ...]

    @property
    def caption(self) -> str:
        return f"{self.name}. {self.title}"

    @property
    def spans(self) -> list[tuple[str, int]]:
        """Each spanning title and its number of columns. Empty if there are no such titles."""
        spans = [(title, len([*own])) for title, own in groupby(span for span, _ in self.columns)]
        return spans if any(title for title, _ in spans) else []

    @property
    def titles(self) -> list[str]:
        return [title for _, title in self.columns]

    def frame(self) -> pd.DataFrame:
        """The cells as text. `attrs` has the caption and the notes."""
        rows = [row for row in self.rows if row.cells]
        labels = [tuple(map(without_isolates, row[:2])) for row in rows]
        titles = [tuple(map(without_isolates, column)) for column in self.columns]
        frame = _NotedFrame(
            [row.cells for row in rows],
            _in_given_order(labels, [self.stub, None]),
            _in_given_order(titles, [None, None]) if self.spans else [own for _, own in titles],
        )
        frame.attrs = {"caption": self.caption, "notes": list(self.notes)}
        return frame


def _in_given_order(pairs: list[tuple[str, ...]], names: list[str | None]) -> pd.MultiIndex:
    """With levels in the order of their first use, which a look-up by the first then keeps."""
    parts = zip(*pairs, strict=True)
    codes, levels = zip(*(pd.factorize(pd.Index(part)) for part in parts), strict=True)
    return pd.MultiIndex(list(levels), list(codes), names=names)
