"""Numbers as people write them, and the decimal mark that a file's numbers agree on."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ahb.tables.notation import CURRENCY, DIGITS, GAP, LEDGER_ZERO, PLAIN_NUMBER, measure_suffix
from ahb.tables.read_options import DECIMAL_MARKS
from ahb.tables.reading.notes import Notes
from ahb.tables.text import TextColumn, parse_plain

_USUALLY_ENOUGH = 100  # values, to show a column's decimal point
_OTHER_MARK = {".": ",", ",": "."}


def _parts_pattern(word: str | None) -> str:
    after = f"{CURRENCY}|%|{re.escape(word or '')}"
    return (
        f"^(?P<sign>[-+−–(]?){GAP}*(?P<before>{CURRENCY}|){GAP}*(?P<inner_sign>[-−–(]?)"
        f"(?P<digits>{DIGITS}){GAP}*(?P<after>{after})(?P<close>[-)]?)$"
    )


def _digits_pattern(mark: str) -> str:
    fraction = f"([{mark}][0-9]*)?"
    groups = "|".join(f"({gap}[0-9]{{3}})+" for gap in (f"[{_OTHER_MARK[mark]}]", GAP, "['’]"))
    lakhs = f"|[1-9][0-9]?(,[0-9]{{2}})+,[0-9]{{3}}{fraction}" * (mark == ".")
    return (
        f"(([0-9]+{fraction}|[{mark}][0-9]+)([eE][+-]?[0-9]+)?|(?i:inf|infinity)"
        f"|[1-9][0-9]{{0,2}}({groups}){fraction}{lakhs})"
    )


class Numerals:
    """Which of a column's distinct values are numbers, under either decimal mark."""

    def __init__(self, column: TextColumn) -> None:
        self.column, values = column, column.values
        self.symbols: list[str] = []  # the signs, and any word such as "kg", that occur
        self.symbols_agree, self._all_plain = True, column.numbers is not None
        self._signed = values if self._all_plain else self._without_symbols(values)
        self._exact = values.isin(list(column.exact)).to_numpy()
        self.either = self.fits(".") if self._all_plain else self.fits(".") | self.fits(",")
        self.are_the_rule = self._all_plain or column.is_mostly(self.either)

    def fits(self, mark: str, first: int | None = None) -> np.ndarray:
        if self._all_plain and mark == ".":
            return np.ones(len(self._signed), bool)[:first]
        written = self._signed[:first].str.fullmatch(f"[+-]?{_digits_pattern(mark)}")
        return self._exact[:first] | written.to_numpy()

    @cached_property
    def marks_shown(self) -> set[str]:
        """The marks that some value can only be read with."""
        if self._all_plain and not self.fits(",", _USUALLY_ENOUGH).all():
            return {"."}
        return {
            _OTHER_MARK[mark] for mark in DECIMAL_MARKS if (self.either & ~self.fits(mark)).any()
        }

    def ambiguous(self) -> np.ndarray:
        """Values such as 1,234, if no other value of the column settles them."""
        if self.marks_shown:
            return np.zeros(len(self.either), bool)
        return self.either & ~self._exact & self._signed.str.contains("[.,]").to_numpy()

    def sets_off_thousands(self, mark: str) -> bool:
        """Whether the mark is absent only below 1,000, as in 850, 999 and 1.234."""
        marked = self._signed.str.contains(mark, regex=False)
        return bool(marked.any() and self._signed.str.fullmatch("[+-]?[0-9]{3}").sum() > 1)

    def plain_text(self, mark: str) -> pd.Series:
        """Each number as Python would write it, and other values as they are."""
        if self._all_plain and mark == ".":
            return self.column.values
        bare = self._signed.str.replace(f"[{_OTHER_MARK[mark]}'’]|{GAP}", "", regex=True)
        return bare.str.replace(",", ".").where(self.fits(mark) & ~self._exact, self.column.values)

    def spellings_of(self, numbers: list[float], mark: str) -> tuple[str, ...]:
        """The values that equal one of the numbers, under `mark` unless only the other fits."""
        if not numbers:
            return ()
        text = self.plain_text(mark).where(self.fits(mark), self.plain_text(_OTHER_MARK[mark]))
        # As floats, long whole numbers would equal their neighbours.
        short = self.either & ~text.str.fullmatch("[+-]?[1-9][0-9]{15,}").to_numpy()
        return tuple(self.column.values[short][np.isin(parse_plain(text[short]), numbers)])

    def _without_symbols(self, values: pd.Series) -> pd.Series:
        plain = values.str.fullmatch(PLAIN_NUMBER).to_numpy()
        written = values[~plain].str.replace(f"^{LEDGER_ZERO}$", r"0\1\2", regex=True)
        word = measure_suffix(written)
        found = pc.extract_regex(pa.array(written), _parts_pattern(word))
        parts = pa.table(found.flatten(), names=[part.name for part in found.type]).to_pandas()
        parts = parts.set_axis(written.index).dropna()
        sign, symbol = parts["sign"] + parts["inner_sign"], parts["before"] + parts["after"]
        trailing_minus = parts["close"] == "-"  # as ledgers write it; "2-" is more often a grade
        sign, bracketed = sign.mask(trailing_minus, sign + "-"), sign == "("
        sound = (sign.str.len() <= 1) & (bracketed == (parts["close"] == ")"))
        sound &= ~trailing_minus | (parts["digits"].str.len() > 1)
        # Brackets around every value mark codes or footnotes, not losses. CHF001 is an ID.
        in_brackets = bracketed.all() and (symbol == "").all()
        if not plain.any() and (in_brackets or written.str.fullmatch("[A-Za-z]+[0-9]+").all()):
            sound &= False
        symbols = set(symbol[sound].unique())
        self.symbols = sorted(symbols - {""})
        # 12% beside 0.12 may be the same share, or a hundred times it.
        bare = "" in symbols or bool((values[plain] != "0").any())
        self.symbols_agree = len(self.symbols) <= 1 and not (bare and symbols & {"%", word})
        minus = sign.where(sign.isin(["", "+"]), "-")
        return (minus + parts["digits"])[sound].reindex(values.index).fillna(values)


def choose_decimal_mark(
    columns: Iterable[Numerals], separator: str | None, notes: Notes
) -> str | None:
    """The mark that most columns show, or None if no value depends on it."""
    shown: dict[str, list[str]] = {mark: [] for mark in DECIMAL_MARKS}
    unclear: list[Numerals] = []
    hints: set[str] = set()
    for numerals in columns:
        marks = numerals.marks_shown
        if len(marks) == 1:
            shown[min(marks)].append(numerals.column.name)
        elif (ambiguous := numerals.ambiguous()).any():
            unclear.append(numerals)
            has_points = numerals.column.values[ambiguous].str.contains(".", regex=False).all()
            if has_points and separator in (",", " "):
                hints.add(".")
    candidates = {mark for mark, names in shown.items() if names}
    in_dollars = (
        each.symbols in (["$"], ["£"])
        and not each.column.values.str.contains(".", regex=False).any()
        for each in unclear
    )
    if not candidates and unclear and all(in_dollars):
        hints.add(".")
    candidates |= hints
    unsettled = unclear
    if len(candidates) == 1:
        unsettled = [each for each in unclear if each.sets_off_thousands(*candidates)]
    if unsettled:
        unsettled[0].column.refuse(
            unsettled[0].ambiguous(),
            "where the mark could set off either decimals or thousands, and the file's other "
            "numbers do not settle it. Set the decimal mark to point or comma.",
        )
    if not candidates:
        return None
    mark = max(candidates, key=lambda each: (len(shown[each]), each == "."))
    if separator == "," and "." in candidates:
        mark = "."  # however many columns hold lists such as "1,2"
    witness = f'"{shown[mark][0]}"' if shown[mark] else ""  # perhaps a column outside the analysis
    evidence = f", as column {witness} shows" if witness else ""
    # Among commas, "1,2" may as well be a list of two answers.
    tell = notes.caution if mark == separator else notes.say
    tell(f"The decimal mark is a {DECIMAL_MARKS[mark]}{evidence}.", witness)
    return mark
