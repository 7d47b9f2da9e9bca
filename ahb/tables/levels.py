"""The levels of a column: its distinct values, merged over case and spacing."""

import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ahb.roles import Level

NO_AND_YES = (("0", "1"), ("false", "true"), ("f", "t"), ("no", "yes"), ("n", "y"))
_NUMPY_SCALARS = np.number, np.bool_, np.str_
_NUMERIC = re.compile(r"[\d.+-][\d._e+-]*$")  # `float` is slow to refuse other text


@dataclass(frozen=True)
class Levels:
    """Numbers in their order, then text in alphabetical order."""

    values: tuple[Level, ...]
    counts: tuple[int, ...]
    codes: np.ndarray  # each row's position in `values`, or -1 where missing

    def __len__(self) -> int:
        return len(self.values)

    def find(self, wanted: object) -> int | None:
        """The position of a level, which may come as text from a form: "2" finds 2.0."""
        wanted = plain(wanted)
        for identity, positions in self._by_identity:
            if (target := identity(wanted)) is not None and len(positions.get(target, ())) == 1:
                return positions[target][0]
        return None

    @cached_property
    def _by_identity(self) -> list[tuple[Callable[[Level], object], dict[object, list[int]]]]:
        """A pooled arm looks up many levels."""
        found = []
        for identity in (level_key, _as_number):
            positions: dict[object, list[int]] = {}
            for code, level in enumerate(self.values):
                positions.setdefault(identity(level), []).append(code)
            found.append((identity, positions))
        return list(found)

    def no_and_yes(self) -> tuple[int | None, int | None] | None:
        """The positions of no and yes, if all levels are 0/1, false/true or no/yes."""
        if not 0 < len(self) <= 2:
            return None
        codes = {level_key(level): code for code, level in enumerate(self.values)}
        for no, yes in NO_AND_YES:
            if codes.keys() <= {no, yes}:
                return codes.get(no), codes.get(yes)
        return None

    def commonest(self, most: int) -> list[tuple[Level, int]]:
        order = np.argsort(-np.array(self.counts), kind="stable")[:most]
        return [(self.values[code], self.counts[code]) for code in order]

    def listing(self, most: int = 8) -> str:
        shown = ", ".join(f"{level} ({count:,})" for level, count in self.commonest(most))
        return shown + (f" and {len(self) - most:,} more" if len(self) > most else "")


def find_levels(column: pd.Series) -> Levels:
    """Each level is labelled with its commonest spelling. Blank text is missing."""
    if column.dtype.kind in "iuf":  # nothing to merge, and there may be millions
        codes, numbers = pd.factorize(column, sort=True)
        counts = np.bincount(codes[codes >= 0], minlength=len(numbers))
        return Levels(tuple(map(plain, numbers.tolist())), tuple(counts.tolist()), codes)
    raw_codes, raw_values = factorize(column)
    raw_counts = np.bincount(raw_codes[raw_codes >= 0], minlength=len(raw_values))
    spellings = list(map(plain, raw_values.tolist()))
    raw_keys = np.array(list(map(level_key, spellings)), object)
    raw_keys[raw_keys == ""] = None
    merged, keys = pd.factorize(raw_keys)
    order = _in_order(keys.tolist())
    merged = np.append(np.argsort(order), -1)[merged]

    def preference(position: int) -> tuple[int, int, str]:
        spelling = repr(spellings[position])
        return -raw_counts[position], len(spelling), spelling

    chosen = np.zeros(len(keys) + 1, int)  # the last entry serves the blanks' -1
    chosen[merged] = np.arange(len(merged))
    rivals = np.flatnonzero(np.bincount(merged + 1)[merged + 1] > 1)
    for position in sorted(rivals.tolist(), key=preference, reverse=True):
        chosen[merged[position]] = position
    codes = np.append(merged, -1)[raw_codes]
    return Levels(
        tuple(spellings[position] for position in chosen[:-1].tolist()),
        tuple(np.bincount(codes + 1, minlength=len(keys) + 1)[1:].tolist()),
        codes,
    )


def _in_order(keys: list[str]) -> np.ndarray:
    """The positions of the numbers by their size, and then those of the text by the alphabet."""
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), int)
    numbers = np.array([_as_number(key) if _NUMERIC.match(key) else None for key in keys], float)
    return order[np.argsort(numbers[order], kind="stable")]


def factorize(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """As pandas does it, except that cells such as lists count as their text."""
    try:
        return pd.factorize(column)
    except TypeError:
        return pd.factorize(column.map(str, na_action="ignore"))


def level_key(level: Level) -> str:
    """What all spellings of one level share."""
    return " ".join(unicodedata.normalize("NFC", str(plain(level))).casefold().split())


def is_yes(level: Level) -> bool:
    return any(level_key(level) == yes for _, yes in NO_AND_YES)


def is_no(level: Level) -> bool:
    return any(level_key(level) == no for no, _ in NO_AND_YES)


def names_censoring(name: str) -> bool:
    """In such a column 1 is the event in some traditions, and in others, as CDISC's, it is not."""
    return bool(re.search(r"(?i)cnsr|censor|(?<![a-z])cens(?![a-z])", name))


def stands_alone(level_label: str, column_label: str, name: str) -> bool:
    """Whether a level's label says what it is a level of. "High" needs its column beside it."""
    words = [set(re.findall(r"\w{4,}", text.casefold())) for text in (level_label, column_label)]
    is_answer = is_yes(level_label) or re.match(r"(?i)(?:n|f|0|false|not?)\b", level_label)
    return not is_answer and (column_label == name or not words[0].isdisjoint(words[1]))


def plain(value: object) -> Level:
    """A JSON scalar. A whole number is an int, whether or not a gap made its column float."""
    if isinstance(value, _NUMPY_SCALARS):
        value = value.item()
    if isinstance(value, float):
        if not math.isfinite(value):
            return str(value)
        return int(value) if value.is_integer() else value
    return value if isinstance(value, (str, int)) else str(value)


def _as_number(level: Level) -> float | None:
    try:
        number = float(level)
    except ValueError:
        return None
    return number if math.isfinite(number) else None
