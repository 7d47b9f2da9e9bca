"""Whether a row with fewer cells left out empty ones at its end, or lost one in its middle.

A lost cell moves all later ones into the wrong column, which shows in their forms: 2931.21 has
the form 9999.9, and every word has the same form.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ahb.tables.reading.layout import VALUE
from ahb.tables.text import MISSING_WORDS, TextColumn

_EXCEL_BLOCK_ROWS = 16  # Excel leaves out the last cells where they are empty in a whole block


def shifted_rows(columns: Sequence[TextColumn], lengths: np.ndarray) -> np.ndarray:
    """A mask of the rows whose cells may be out of place. `lengths` counts each row's cells."""
    usual = int(np.bincount(lengths).argmax())
    forms = _Forms(columns, lengths, usual)
    short, odd = lengths < len(columns), lengths != usual
    lost_one, could_lose_one = forms.moved_by(1)
    lost_two, could_lose_two = forms.moved_by(2)
    gained_one, _ = forms.moved_by(-1)
    shifted = (lost_one | lost_two) | (gained_one & (lengths > usual))
    # Mostly unfamiliar cells suggest the second half of a row that a line break has split.
    shifted |= short & odd & ((lengths == 1) | (2 * sum(forms.unfamiliar) > lengths))
    unclear = short & (could_lose_one | could_lose_two)
    if short[~odd].any() or short.sum() >= _EXCEL_BLOCK_ROWS or (short & ~unclear).any():
        return shifted
    return shifted | unclear


class _Forms:
    """Each cell's form, and the forms that each column has in the rows of the usual length."""

    def __init__(self, columns: Sequence[TextColumn], lengths: np.ndarray, usual: int) -> None:
        self._lengths = lengths
        self._columns = [_forms(cells) for cells in columns]
        self._known: dict[int, pd.Index] = {}
        self.unfamiliar: list[np.ndarray] = []  # cells of a form that no other usual row has there
        for at, forms in enumerate(self._columns):
            models = lengths == usual if at < usual else lengths > at
            counts = np.bincount(forms.codes[models], minlength=len(forms.categories))
            self._known[at] = forms.categories[counts > 0]
            self.unfamiliar.append((counts[forms.codes] == models) & (forms != "") & (at < usual))

    def moved_by(self, shift: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows whose last cells fit better `shift` columns on, and those that fit there too."""
        fits = self._lengths + shift <= len(self._columns)
        better, last_fits = np.zeros_like(fits), np.zeros_like(fits)
        for at, forms in reversed(list(enumerate(self._columns))):
            fits &= forms.isin(["", *self._known.get(at + shift, ())])
            better |= fits & self.unfamiliar[at]
            last_fits |= fits & (self._lengths == at + 1)
        return better, last_fits


def _forms(cells: TextColumn) -> pd.Categorical:
    codes, distinct = pd.factorize(cells.values.str.replace("[0-9]", "9", regex=True))
    text = pd.Series([*distinct, ""], dtype="str")
    forms = text.str.replace(r"([.,]9)9+$", r"\1", regex=True).str.lstrip("-")
    forms = forms.where(text.str.fullmatch(VALUE), "word")
    forms = forms.mask(text.str.lower().isin(["", *MISSING_WORDS]), "")
    return pd.Categorical(forms).take(cells.per_row(codes, len(distinct)))
