"""Numbers as people write them, and the decimal mark that a file's numbers agree on."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ahb.tables.notation import (
    CURRENCY,
    DIGITS,
    GAP,
    LEDGER_ZERO,
    PLAIN_NUMBER,
    as_mask,
    matching,
    measure_suffix,
)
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


def _signed_pattern(mark: str) -> str:
    fraction = f"([{mark}][0-9]*)?"
    groups = "|".join(f"({gap}[0-9]{{3}})+" for gap in (f"[{_OTHER_MARK[mark]}]", GAP, "['’]"))
    lakhs = f"|[1-9][0-9]?(,[0-9]{{2}})+,[0-9]{{3}}{fraction}" * (mark == ".")
    return (
        f"[+-]?(([0-9]+{fraction}|[{mark}][0-9]+)([eE][+-]?[0-9]+)?|(?i:inf|infinity)"
        f"|[1-9][0-9]{{0,2}}({groups}){fraction}{lakhs})"
    )


class Numerals:
    """Which of a column's distinct values are numbers, under either decimal mark."""

    def __init__(self, column: TextColumn) -> None:
        self.column = column
        self.symbols: list[str] = []  # the signs, and any word such as "kg", that occur
        self.symbols_agree, self._all_plain = True, column.numbers is not None
        self._signed = column.text if self._all_plain else self._without_symbols()
        self._fits = {".": np.ones(len(column.text), bool)} if self._all_plain else {}
        self.either = self.fits(".") if self._all_plain else self.fits(".") | self.fits(",")
        self.are_the_rule = self._all_plain or column.is_mostly(self.either)

    @cached_property
    def digits_only(self) -> np.ndarray:
        return as_mask(pc.ascii_is_decimal(self.column.text))

    @cached_property
    def _settled(self) -> np.ndarray:
        """The values that are the same number under either mark."""
        if not self.column.exact:
            return self.digits_only
        exact = pa.array(self.column.exact, pa.large_string())
        return self.digits_only | as_mask(pc.is_in(self.column.text, exact))

    def fits(self, mark: str) -> np.ndarray:
        if mark not in self._fits:
            written = matching(self._signed, _signed_pattern(mark), ~self._settled)
            self._fits[mark] = self._settled | written
        return self._fits[mark]

    @cached_property
    def marks_shown(self) -> set[str]:
        """The marks that some value can only be read with."""
        typed, first = self._all_plain and not self.column.exact, self._signed[:_USUALLY_ENOUGH]
        if typed and not matching(first, _signed_pattern(",")).all():
            return {"."}
        return {
            _OTHER_MARK[mark] for mark in DECIMAL_MARKS if (self.either & ~self.fits(mark)).any()
        }

    def ambiguous(self) -> np.ndarray:
        """Values such as 1,234, if no other value of the column settles them."""
        if self.marks_shown:
            return np.zeros(len(self.either), bool)
        return matching(self._signed, ".*[.,].*", self.either & ~self._settled)

    def sets_off_thousands(self, mark: str) -> bool:
        """Whether the mark is absent only below 1,000, as in 850, 999 and 1.234."""
        marked = as_mask(pc.match_substring(self._signed, mark))
        return bool(marked.any() and matching(self._signed, "[+-]?[0-9]{3}").sum() > 1)

    def plain_text(self, mark: str) -> pa.Array:
        """Each number as Python would write it, and other values as they are."""
        if (self._all_plain and mark == ".") or self._settled.all():
            return self.column.text
        bare = pc.replace_substring_regex(self._signed, f"[{_OTHER_MARK[mark]}'’]|{GAP}", "")
        changed = self.fits(mark) & ~self._settled
        return pc.if_else(changed, pc.replace_substring(bare, ",", "."), self.column.text)

    def numbers(self, mark: str) -> np.ndarray:
        """NaN for a value that is none."""
        text = self.plain_text(mark)
        if text is self.column.text and self.column.numbers is not None:
            return self.column.numbers
        return parse_plain(pc.if_else(self.fits(mark), text, None))

    def spellings_of(self, numbers: list[float], mark: str) -> tuple[str, ...]:
        """The values that equal one of the numbers, under `mark` unless only the other fits."""
        if not numbers:
            return ()
        text = pc.if_else(self.fits(mark), *map(self.plain_text, (mark, _OTHER_MARK[mark])))
        # As floats, long whole numbers would equal their neighbours.
        short = self.either & ~matching(text, "[+-]?[1-9][0-9]{15,}")
        return tuple(self.column.values[short][np.isin(parse_plain(text.filter(short)), numbers)])

    def _without_symbols(self) -> pa.Array:
        values = self.column.values
        plain = matching(values, f"{PLAIN_NUMBER}|[+-]?{DIGITS}")
        if plain.all():
            return self.column.text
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
        signed = (minus + parts["digits"])[sound].reindex(values.index).fillna(values)
        return pa.chunked_array(pa.array(signed, pa.large_string())).combine_chunks()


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
