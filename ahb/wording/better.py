"""Which way of the outcome is good. Only the user can say."""

from ahb.fit.fit import Fit
from ahb.heterogeneity.records import Better
from ahb.wording.sentences import outcome_phrase

ANSWERS: dict[Better, str] = {"higher": "Higher is better", "lower": "Higher is worse"}
HARMED_LESS = "That need not mean that they benefit: they may only be harmed less."


def better_question(fit: Fit) -> str:
    return f"Is a higher {outcome_measure(fit)} better or worse?"


def is_harm(effect: float, better: Better) -> bool:
    return effect < 0 if better == "higher" else effect > 0


def average_helps(fit: Fit, better: Better) -> bool:
    """Whether all of the average effect's interval is a benefit."""
    return fit.effect.low > 0 if better == "higher" else fit.effect.high < 0


def average_harm_text(fit: Fit, better: Better | None) -> str:
    """Empty unless the average effect is on the bad side."""
    effect = fit.effect
    if better is None or not is_harm(effect.estimate, better):
        return ""
    clear = effect.low > 0 or effect.high < 0
    harm = "is a harm" if clear else "points to a harm, though it could be chance"
    return f"The average effect, {fit.amounts(effect.estimate, signed=True)}, {harm}."


def outcome_measure(fit: Fit) -> str:
    """What can follow "a higher": value of "Earnings", or chance of "Death" by 180 days."""
    phrase = outcome_phrase(fit, "chance")
    return phrase.removeprefix("the ") if fit.outcome.binary else f'value of "{phrase}"'
