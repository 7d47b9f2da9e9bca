"""A column of text, held as its distinct values so that each is examined once."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from string import ascii_lowercase
from typing import Literal, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import take

from ahb.errors import InputError
from ahb.tables import notation
from ahb.tables.names import row_name
from ahb.tables.notation import (
    LEDGER_ZERO,
    PLAIN_NUMBER,
    WRITTEN_DATE,
    WRITTEN_NUMBER,
    Kind,
    Texts,
    as_arrow,
    as_mask,
    matching,
)

PADDING = " \t\r\n\x00\x1a\xa0\u200b\u202f\u3000\ufeff"
SPREADSHEET_ERRORS = (
    *("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#spill!", "#calc!"),
    *("#error!", "err:502", "#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nombre!", "#n/d"),
    *("#¡div/0!", "#¡valor!", "#¡ref!", "#valor!", "#valore!", "#n/b", "#deel/0!", "#waarde!"),
)
_FEW_WORDS = 5
_WIDE_DIGITS = "[ -@\uff01-\uff20]*[\uff10-\uff19][ -@\uff01-\uff20]*"  # with signs, but no letters
_MAY_COMPOSE = r"(?s).*[^\x00-\x{2ff}].*"  # the combining accents come next
_USUALLY_ENOUGH = 100  # values, to show that a column is not all numbers
_FIRST_BEYOND_ASCII = 128
_STATA_MISSING = (".", *(f".{letter}" for letter in ascii_lowercase))
# Not "none" or "-", which as often mean zero.
MISSING_WORDS = frozenset(
    {"na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "\\n", *_STATA_MISSING, *SPREADSHEET_ERRORS}
)


@dataclass(frozen=True, eq=False)
class TextColumn:
    name: str
    text: pa.Array  # the distinct values, none of them blank
    codes: np.ndarray  # each row's position in `values`, or -1 where missing
    exact: Collection[str] = ()  # values that the file stores as numbers, whatever its decimal mark

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        """A cell, which is empty where missing."""
        return "" if (code := self.codes[row]) < 0 else self.text[code].as_py()

    @cached_property
    def values(self) -> pd.Series:
        return pd.Series(self.text, dtype="str")

    @property
    def is_blank(self) -> bool:
        return not len(self.text)

    @classmethod
    def of(cls, name: str, cells: pa.ChunkedArray, exact: Collection[str] = ()) -> "TextColumn":
        coded = pc.dictionary_encode(cells.cast(pa.large_string()).combine_chunks())
        codes = coded.indices.fill_null(-1) if coded.null_count else coded.indices
        column = cls(name, coded.dictionary, codes.to_numpy(), exact)
        # macOS writes accents apart from their letters, which no typed name would match.
        column = column._normalised("NFC", _MAY_COMPOSE)
        return column._without_blank()

    @cached_property
    def numbers(self) -> np.ndarray | None:
        """The values, if Arrow takes them all for numbers. Most columns need no closer look."""
        try:
            parse_plain(self.text[:_USUALLY_ENOUGH])  # Arrow goes on after a failure
            numbers = parse_plain(self.text)
        except pa.ArrowInvalid:
            return None
        return None if np.isnan(numbers).any() else numbers

    @cached_property
    def kind(self) -> Kind:
        """What the column is meant to be, even if some of its cells are not that."""
        if self.numbers is not None:
            return "number"
        if not (numerals := matching(self.text, notation.NUMERAL)).any():
            return "category"
        if self.is_mostly(matching(self.text, WRITTEN_DATE, numerals)):
            return "date"
        numbers = matching(self.text, f"{WRITTEN_NUMBER}|{LEDGER_ZERO}", numerals)
        are_numbers = self.is_mostly(numbers) or notation.are_measures(self.values[numerals])
        return "number" if are_numbers else "category"

    def is_mostly(self, fits: np.ndarray) -> bool:
        """Whether a mask of the values is the rule, and the other values are strays."""
        if fits.sum() >= notation.MANY_NUMBERS and (~fits).sum() <= _FEW_WORDS:
            return True
        return bool(self.counts()[fits].sum() > self.counts()[~fits].sum())

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.text) + 1)[1:]

    def among(self, words: Collection[str]) -> np.ndarray:
        """A mask of the values that are one of the words, in any case."""
        lowered, has_numbers = _lowered(tuple(words))
        if not words or (self.numbers is not None and not has_numbers):
            return np.zeros(len(self.text), bool)
        return as_mask(pc.is_in(self._lowercase, lowered))

    @cached_property
    def _lowercase(self) -> pa.Array:
        return pc.ascii_lower(self.text) if self._is_ascii else pc.utf8_lower(self.text)

    @cached_property
    def _is_ascii(self) -> bool:
        return text_bytes(self.text).max(initial=0) < _FIRST_BEYOND_ASCII

    def is_all_among(self, words: Collection[str]) -> bool:
        """Whether every value is one of the words, which are in lower case."""
        return all(value.as_py().lower() in words for value in self.text)

    def rows_with(self, cell: str) -> np.ndarray:
        """A mask of the rows that hold exactly this, or nothing if it is empty."""
        return self.per_row(as_mask(pc.equal(self.text, pa.scalar(cell, self.text.type))), not cell)

    def per_row(self, per_value: np.ndarray, missing: float = False) -> np.ndarray:
        return np.append(per_value, missing).take(self.codes)

    def of_rows(self, rows: np.ndarray) -> "TextColumn":
        """A mask of the rows, with only the values that they have."""
        if rows.all():
            return self
        codes, used = pd.factorize(self.codes[rows])
        text = self.text.take(pa.array(used, mask=used < 0))
        return replace(self, text=text, codes=codes).without(used < 0)

    def without(self, missing: np.ndarray) -> "TextColumn":
        """The column with a mask of its values turned into missing cells."""
        if not missing.any():
            return self
        renumbered = np.where(missing, -1, np.cumsum(~missing) - 1)
        return self._recoded(self.text.filter(~missing), renumbered)

    def trimmed(self) -> "TextColumn":
        if self._is_ascii and text_bytes(self.text).min(initial=_FIRST_BEYOND_ASCII) > ord(" "):
            return self
        return self.respelled(pc.utf8_trim(self.text, PADDING))

    def with_narrow_digits(self) -> "TextColumn":
        """East Asian keyboards type numbers and dates in full-width characters."""
        return self if self.numbers is not None else self._normalised("NFKC", _WIDE_DIGITS)

    def _normalised(self, form: Literal["NFC", "NFKC"], pattern: str) -> "TextColumn":
        """With the values that fit the pattern in a normal form of Unicode."""
        if self._is_ascii or not (fits := matching(self.text, pattern)).any():
            return self
        normal = self.values[fits].str.normalize(form)
        return self.respelled(pc.replace_with_mask(self.text, fits, pa.array(normal)))

    def respelled(self, values: pa.Array) -> "TextColumn":
        """With another spelling of each value. Some may now be the same, or blank."""
        if values.equals(self.text):
            return self
        coded = pc.dictionary_encode(values)
        column = self._recoded(coded.dictionary, coded.indices.to_numpy())
        return column._without_blank()

    def _without_blank(self) -> "TextColumn":
        return self.without(pc.binary_length(self.text).to_numpy() == 0)

    def _recoded(self, values: pa.Array, new_codes: np.ndarray) -> "TextColumn":
        codes = np.append(new_codes, -1).astype(np.int32).take(self.codes)
        return replace(self, text=values, codes=codes)

    def spread(self, per_value: pd.Series | np.ndarray) -> pd.Series:
        """One result per distinct value, as one per row."""
        array = per_value.array if isinstance(per_value, pd.Series) else per_value
        return pd.Series(take(array, self.codes, allow_fill=True), copy=False)

    def refuse(self, wrong: np.ndarray, reason: str) -> NoReturn:
        """Name the first cell among a mask of values."""
        row = int(self.per_row(wrong).argmax())
        where = row_name(pd.RangeIndex(len(self.codes)), row)
        raise InputError(f'Column "{self.name}" has "{self[row][:60]}" in {where}, {reason}')


@lru_cache
def _lowered(words: tuple[str, ...]) -> tuple[pa.Array, bool]:
    """The words in lower case, and whether any is a number."""
    return pa.array([word.lower() for word in words], pa.large_string()), bool(code_numbers(words))


def text_bytes(text: pa.LargeStringArray) -> np.ndarray:
    """All of the values in a row, as Arrow holds them."""
    if not len(text):
        return np.zeros(0, np.uint8)
    _, offsets, content = text.buffers()
    start, end = np.frombuffer(offsets, np.int64)[[text.offset, text.offset + len(text)]]
    return np.frombuffer(content, np.uint8)[start:end]


def parse_plain(text: Texts) -> np.ndarray:
    """The nearest float64 to each plain number."""
    return pc.cast(as_arrow(text), pa.float64()).to_numpy(zero_copy_only=False)


def is_usual_code(code: str) -> bool:
    """Whether a missing code is a number or a word such as NA, and so tells of nobody."""
    return code.lower() in MISSING_WORDS or re.fullmatch(PLAIN_NUMBER, code) is not None


def code_numbers(codes: Iterable[str]) -> list[float]:
    """The missing codes that are numbers, so that -99 also finds -99.0."""
    return [float(code) for code in codes if re.fullmatch(PLAIN_NUMBER, code)]
