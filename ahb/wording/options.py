"""An option's name as each front end spells it.

Refusals and findings give Python's argument between backticks, as in "Lower `min_matches`."
"""

import re
from collections.abc import Callable

from ahb.options import Spec
from ahb.prediction.cutoff import CUTOFF_SPECS
from ahb.roles import ROLE_SPECS
from ahb.settings import SPECS
from ahb.tables.read_options import READ_SPECS

_OF_NEW_PEOPLE = {
    "unknown_levels": Spec("Unknown levels", "choice"),
    "better": Spec("Which outcome is better", "choice"),
}
_SPECS = ROLE_SPECS | SPECS | READ_SPECS | CUTOFF_SPECS | _OF_NEW_PEOPLE
# What stands in double quotes is the user's own text.
_QUOTE_OR_OPTION = re.compile(f'"[^"\n]*"|`({"|".join(_SPECS)})`')


def options_named(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, _QUOTE_OR_OPTION.findall(text))))


def as_fields(text: str) -> str:
    """For the dashboard and reports: Lower "Fewest matches"."""
    return _spelled(text, lambda name: f'"{_SPECS[name].label}"')


def as_flags(text: str) -> str:
    """For the command line: Lower --min-matches."""
    return _spelled(text, flag_of)


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _spelled(text: str, spell: Callable[[str], str]) -> str:
    return _QUOTE_OR_OPTION.sub(lambda found: spell(found[1]) if found[1] else found[0], text)
