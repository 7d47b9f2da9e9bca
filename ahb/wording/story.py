"""One unit in two sentences, for a reader who knows no statistics."""

from typing import NamedTuple

from ahb.fit.fit import Fit
from ahb.fit.follow_up import CENSORED, EVENT, NO_EVENT, has_censoring, statuses
from ahb.fit.unit import UnitMatch
from ahb.wording.matches import written_means
from ahb.wording.sentences import outcome_text
from ahb.wording.text import column_label, isolated, lower_first
from ahb.wording.times import horizon_phrase

_VERBS = {EVENT: "had the", CENSORED: "was", NO_EVENT: "had"}


class Sentence(NamedTuple):
    """Its main figure stands apart, so that a page can stress it."""

    before: str
    figure: str
    after: str


def comparison_sentence(fit: Fit, match: UnitMatch) -> Sentence:
    """The unit's outcome against its matches'."""
    effect, count, treated = match.effect, len(match.matches), fit.study.t[match.row]
    label = column_label(fit, fit.outcome.name)
    own = outcome_text(fit, match.row)
    mean = fit.outcome_amounts(written_means(fit, match)[0])
    arm = f"{'un' * bool(treated)}treated"
    matches = f"its {arm} match" if count == 1 else f"its {count:,} {arm} matches"
    weighted, averaged = (words * (count > 1) for words in (" (by weight)", " on average"))
    if fit.outcome.follow_up:
        facts = f"This unit {_VERBS[statuses(fit)[match.row]]} {lower_first(own)}"
        if has_censoring(fit):
            counted = fit.outcome_amounts(fit.outcome.values[match.row])
            facts += f" and counts as {counted}, against {mean}{averaged} for {matches}."
        else:
            facts += f", and {mean} of {matches}{weighted} had one {horizon_phrase(fit)}."
    elif fit.outcome.binary:
        event = isolated(fit.outcome.level_labels[1])
        facts = (
            f'{label} is "{own}" for this unit, and "{event}" for {mean} of {matches}{weighted}.'
        )
    else:
        facts = f"{label} came to {own} for this unit, against {mean}{averaged} for {matches}."
    adjusted = " once we allow for what still differs" * fit.settings.adjust
    difference = fit.amounts(effect["difference"], signed=True)
    return Sentence(f"{facts} That is ", difference, f" with treatment{adjusted}.")


def effect_sentence(fit: Fit, match: UnitMatch) -> Sentence:
    effect, show = match.effect, fit.amounts
    ends = show.interval(effect["low"], effect["high"])
    opening = "One case is noisy: for" if fit.has_matches else "For"
    return Sentence(
        f"{opening} units like it, the effect is about ",
        show(effect["cate"], signed=True),
        f" (95% interval {ends}).",
    )
