"""A column of text, held as its distinct values so that each is examined once."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_lowercase
from typing import NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ahb.errors import InputError
from ahb.tables import notation
from ahb.tables.names import row_name
from ahb.tables.notation import LEDGER_ZERO, PLAIN_NUMBER, WRITTEN_DATE, WRITTEN_NUMBER, Kind

PADDING = " \t\r\n\x00\x1a\xa0\u200b\u202f\u3000\ufeff"
SPREADSHEET_ERRORS = (
    *("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#spill!", "#calc!"),
    *("#error!", "err:502", "#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nombre!", "#n/d"),
    *("#¡div/0!", "#¡valor!", "#¡ref!", "#valor!", "#valore!", "#n/b", "#deel/0!", "#waarde!"),
)
_FEW_WORDS = 5
_WIDE_DIGITS = "[ -@\uff01-\uff20]*[\uff10-\uff19][ -@\uff01-\uff20]*"  # with signs, but no letters
_STATA_MISSING = (".", *(f".{letter}" for letter in ascii_lowercase))
# Not "none" or "-", which as often mean zero.
MISSING_WORDS = frozenset(
    {"na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "\\n", *_STATA_MISSING, *SPREADSHEET_ERRORS}
)


@dataclass(frozen=True, eq=False)
class TextColumn:
    name: str
    values: pd.Series  # distinct, and none blank
    codes: np.ndarray  # each row's position in `values`, or -1 where missing
    exact: Collection[str] = ()  # values that the file stores as numbers, whatever its decimal mark

    @classmethod
    def of(cls, name: str, cells: pa.ChunkedArray, exact: Collection[str] = ()) -> "TextColumn":
        if not pc.all(pc.string_is_ascii(cells)).as_py():
            # macOS writes accents apart from their letters, which no typed name would match.
            composed = pd.Series(cells, dtype="str").str.normalize("NFC")
            cells = pa.chunked_array(pa.array(composed))
        coded = pc.dictionary_encode(cells.combine_chunks())
        values = pd.Series(coded.dictionary, dtype="str")
        column = cls(name, values, coded.indices.fill_null(-1).to_numpy(), exact)
        return column.without((values == "").to_numpy())

    @cached_property
    def numbers(self) -> np.ndarray | None:
        """The values, if Arrow takes them all for numbers. Most columns need no closer look."""
        try:
            numbers = parse_plain(self.values)
        except pa.ArrowInvalid:
            return None
        return None if np.isnan(numbers).any() else numbers

    @cached_property
    def kind(self) -> Kind:
        """What the column is meant to be, even if some of its cells are not that."""
        if self.numbers is not None:
            return "number"
        if self.is_mostly(self.values.str.fullmatch(WRITTEN_DATE).to_numpy()):
            return "date"
        numerals = self.values.str.fullmatch(f"{WRITTEN_NUMBER}|{LEDGER_ZERO}").to_numpy()
        return (
            "number"
            if self.is_mostly(numerals) or notation.are_measures(self.values)
            else "category"
        )

    def is_mostly(self, fits: np.ndarray) -> bool:
        """Whether a mask of the values is the rule, and the other values are strays."""
        if fits.sum() >= notation.MANY_NUMBERS and (~fits).sum() <= _FEW_WORDS:
            return True
        return bool(self.counts()[fits].sum() > self.counts()[~fits].sum())

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    def among(self, words: Collection[str]) -> np.ndarray:
        """A mask of the values that are one of the words, in any case."""
        if not words or (self.numbers is not None and not code_numbers(words)):
            return np.zeros(len(self.values), bool)
        return self.values.str.lower().isin([word.lower() for word in words]).to_numpy()

    def without(self, missing: np.ndarray) -> "TextColumn":
        """The column with a mask of its values turned into missing cells."""
        if not missing.any():
            return self
        renumbered = np.append(np.where(missing, -1, np.cumsum(~missing) - 1), -1).astype(np.int32)
        values = self.values[~missing].reset_index(drop=True)
        return replace(self, values=values, codes=renumbered[self.codes])

    def with_narrow_digits(self) -> "TextColumn":
        """East Asian keyboards type numbers and dates in full-width characters."""
        if self.numbers is not None or not (wide := self.values.str.fullmatch(_WIDE_DIGITS)).any():
            return self
        narrow = self.spread(self.values.mask(wide, self.values.str.normalize("NFKC")))
        return self.of(self.name, pa.chunked_array(pa.array(narrow)), self.exact)

    def spread(self, per_value: pd.Series) -> pd.Series:
        """One result per distinct value, as one per row."""
        return pd.Series(per_value.array.take(self.codes, allow_fill=True))

    def refuse(self, wrong: np.ndarray, reason: str) -> NoReturn:
        """Name the first cell among a mask of values."""
        row = int(np.append(wrong, False)[self.codes].argmax())
        where = row_name(pd.RangeIndex(len(self.codes)), row)
        raise InputError(
            f'Column "{self.name}" has "{self.values[self.codes[row]][:60]}" in {where}, {reason}'
        )


def parse_plain(text: pd.Series) -> np.ndarray:
    """The nearest float64 to each plain number."""
    return pc.cast(pa.array(text), pa.float64()).to_numpy(zero_copy_only=False)


def is_usual_code(code: str) -> bool:
    """Whether a missing code is a number or a word such as NA, and so tells of nobody."""
    return code.lower() in MISSING_WORDS or re.fullmatch(PLAIN_NUMBER, code) is not None


def code_numbers(codes: Iterable[str]) -> list[float]:
    """The missing codes that are numbers, so that -99 also finds -99.0."""
    return [float(code) for code in codes if re.fullmatch(PLAIN_NUMBER, code)]
