"""Which way of the outcome is good. Only the user can say."""

from ahb.fit.fit import Fit
from ahb.heterogeneity.records import Better
from ahb.wording.sentences import outcome_phrase

ANSWERS: dict[Better, str] = {"higher": "Higher is better", "lower": "Higher is worse"}


def better_question(fit: Fit) -> str:
    return f"Is a higher {outcome_measure(fit)} better or worse?"


def outcome_measure(fit: Fit) -> str:
    """What can follow "a higher": value of "Earnings", or chance of "Death" by 180 days."""
    phrase = outcome_phrase(fit, "chance")
    return phrase.removeprefix("the ") if fit.outcome.binary else f'value of "{phrase}"'
