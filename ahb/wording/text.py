"""Users' text inside our sentences."""

import re
import unicodedata

from ahb.fit.fit import Fit
from ahb.memo import per_fit

# Bidirectional classes: right-to-left letters, Arabic digits, and the marks that turn text round.
_REORDERING = {"R", "AL", "AN", "RLE", "RLO", "RLI"}
_ISOLATE, _END_ISOLATE = "\u2068", "\u2069"
_LIKE_A_LIST = re.compile(r"[,;]|\b(?:or|and)\b|^missing$", re.IGNORECASE)


def isolated(text: object) -> str:
    """Right-to-left text in Unicode isolates, so that it cannot reorder what stands beside it."""
    text = str(text)
    if text.isascii() or _REORDERING.isdisjoint(map(unicodedata.bidirectional, text)):
        return text
    return f"{_ISOLATE}{text}{_END_ISOLATE}"


def level_text(level: object) -> str:
    """A level for a list or a rule: in quotes if it could read as several, or as a gap."""
    return f'"{isolated(level)}"' if _LIKE_A_LIST.search(str(level)) else isolated(level)


def column_label(fit: Fit, name: str) -> str:
    """What a sentence, an axis or a table calls any column of the table."""
    return isolated(fit.study.roles.label(name))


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
