"""Users' text inside our sentences."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.memo import per_fit
from ahb.study.estimand import ARM_NAMES, ARM_NOUNS

# Bidirectional classes: right-to-left letters, Arabic digits, and the marks that turn text round.
_REORDERING = {"R", "AL", "AN", "RLE", "RLO", "RLI"}
_ISOLATE, _END_ISOLATE = "\u2068", "\u2069"
_LIKE_A_LIST = re.compile(r"[,;]|\b(?:or|and)\b|^missing$", re.IGNORECASE)
LONGEST_TITLE = 44


def gap_text(gap: float, as_bound: bool = False) -> str:
    """An absolute SMD, or only its side of the usual limit."""
    return f"{'>' if gap > WORST_GOOD_SMD else '≤'}{WORST_GOOD_SMD}" if as_bound else f"{gap:.2f}"


def isolated(text: object) -> str:
    """Right-to-left text in Unicode isolates, so that it cannot reorder what stands beside it."""
    text = str(text)
    if text.isascii() or _REORDERING.isdisjoint(map(unicodedata.bidirectional, text)):
        return text
    return f"{_ISOLATE}{text}{_END_ISOLATE}"


def without_isolates(text: object) -> str:
    return str(text).replace(_ISOLATE, "").replace(_END_ISOLATE, "")


def abridged(text: object, most: int = LONGEST_TITLE) -> str:
    """Cut in the middle, since levels of one category differ at the end."""
    plain, half = without_isolates(text), most // 2
    return str(text) if len(plain) <= most else isolated(f"{plain[:half]}…{plain[1 - half :]}")


def lower_first(text: str) -> str:
    """One of our own labels, for the middle of a sentence."""
    return text[:1].lower() + text[1:]


def sum_lines(terms: Sequence[tuple[str, str, str]], width: int) -> list[str]:
    """A sum's labels, signs and amounts, in columns for a terminal."""
    width = max(width, *(len(label) + 2 for label, _, _ in terms))
    return [f"  {label:<{width}}{sign:1}{amount:>14}" for label, sign, amount in terms]


def text_lines(text: str, width: int) -> list[str]:
    """On lines of like length. An isolate that runs over a line's end is closed and reopened."""
    if len(text) <= width:
        return [text]
    count, lines, depth = len(textwrap.wrap(text, width)), [], 0
    narrower = (textwrap.wrap(text, each) for each in range(width // 2, width + 1))
    for line in next(each for each in narrower if len(each) == count):
        line = _ISOLATE * depth + line
        depth = line.count(_ISOLATE) - line.count(_END_ISOLATE)
        lines.append(line + _END_ISOLATE * depth)
    return lines


def level_text(level: object) -> str:
    """A level for a list or a rule: in quotes if it could read as several, or as a gap."""
    return f'"{isolated(level)}"' if _LIKE_A_LIST.search(str(level)) else isolated(level)


def column_label(fit: Fit, name: str) -> str:
    """What a sentence, an axis or a table calls any column of the table."""
    return isolated(fit.study.roles.label(name))


def column_list(fit: Fit, names: Iterable[str]) -> str:
    return ", ".join(level_text(fit.study.roles.label(name)) for name in names)


def term_label(fit: Fit | None, term: str) -> str:
    """A line of the balance table, such as "age" or "race: black". Raw without a fit."""
    names = fit.study.roles.covariates if fit else ()
    name = max((n for n in names if f"{term}: ".startswith(f"{n}: ")), key=len, default=None)
    if fit is None or name is None:
        return isolated(term)
    level = term[len(name) + 2 :]
    return column_label(fit, name) + f": {isolated(level)}" * bool(level)


def group_label(fit: Fit, column: str, group: object) -> str:
    """A level or a band of any column. Arms, and the levels of an outcome, can have labels."""
    return isolated(fit.study.roles.level_label(column, group) or group)


def arm_label(fit: Fit, treated: bool) -> str:
    return isolated(fit.study.arm_name(treated))


def arm_titles(fit: Fit) -> dict[str, str]:
    """For a table with a line or a column for each arm, by the checks' names for them."""

    def title(arm: bool) -> str:
        is_named = fit.study.arm_name(arm) != ARM_NAMES[arm]
        return arm_label(fit, arm) if is_named else ARM_NOUNS[arm].capitalize()

    return {"treated": title(True), "control": title(False)}


def finding_text(fit: Fit, text: str) -> str:
    """A finding or a check's text in the present labels.

    These are stored, and labels change, so they quote raw names: "age", or a term "race: black".
    """

    def reworded(found: re.Match[str]) -> str:
        level = "" if found["level"] is None else f": {isolated(found['level'])}"
        return f'"{column_label(fit, found["name"])}{level}"'

    return _quoted_columns(fit).sub(reworded, text)


@per_fit
def _quoted_columns(fit: Fit) -> re.Pattern[str]:
    # A report's fit has no table.
    roles = fit.study.roles
    columns = {*map(str, fit.table.columns), *roles.columns, *roles.labels}
    names = sorted(columns, key=len, reverse=True)
    return re.compile(f'"(?P<name>{"|".join(map(re.escape, names))})(?:: (?P<level>[^"]*))?"')
