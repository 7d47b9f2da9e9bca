"""A time to an event in sentences: its events, the restricted mean and the hazard ratio."""

import math
from dataclasses import replace

from ahb.amounts import Amounts
from ahb.effects.survival import HazardRatio, RestrictedMean
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.survival import survival
from ahb.wording.sentences import ratio_interval
from ahb.wording.text import isolated
from ahb.wording.times import horizon_phrase, time_text


def survival_sentences(fit: Fit) -> list[str]:
    """All three, or the reason why there are no curves. None for another kind of outcome."""
    if fit.outcome.follow_up is None:
        return []
    try:
        found = survival(fit)
    except InputError as refusal:
        return [events_sentence(fit), str(refusal)]
    return [
        events_sentence(fit),
        restricted_mean_sentence(fit, found.rmst),
        hazard_ratio_sentence(fit, found.hazard_ratio),
    ]


def events_sentence(fit: Fit) -> str:
    """Plain counts of the rows analysed."""
    follow_up, t = fit.outcome.follow_up, fit.study.t
    assert follow_up
    events, censored = follow_up.had_event.copy(), follow_up.censored.copy()
    for left_out in (fit.trimmed, fit.unmatched):
        events[left_out] = censored[left_out] = False
    analysed = fit.flow[-1]
    text = (
        f"{events[t].sum():,} of {analysed.treated:,} treated and {events[~t].sum():,} of "
        f"{analysed.control:,} controls had the event {horizon_phrase(fit)}"
    )
    text = text if fit.outcome.sampling is None else f"Unweighted, {text}"
    if not censored.any():
        return f"{text}, and no one was censored before then."
    return f"{text}; {censored[t].sum():,} and {censored[~t].sum():,} were censored before then."


def restricted_mean_amounts(fit: Fit, rmst: RestrictedMean) -> Amounts:
    """For the restricted means and their difference, in the unit of time."""
    error = max(rmst.se, 1e-4 * max(rmst.treated, rmst.control)) or 1
    return Amounts.for_error(error, False, isolated(fit.study.roles.time_unit or ""))


def restricted_mean_sentence(fit: Fit, rmst: RestrictedMean) -> str:
    follow_up, show = fit.outcome.follow_up, restricted_mean_amounts(fit, rmst)
    assert follow_up
    control = show.remainder(rmst.treated, rmst.estimate)  # so that they differ as written
    return (
        f"Up to {time_text(fit, follow_up.horizon)}, the restricted mean time without the event "
        f"is {show(rmst.treated)} with treatment and {show(control)} without, a difference of "
        f"{show(rmst.estimate, signed=True)} "
        f"(95% interval {replace(show, symbol='').interval(rmst.low, rmst.high)})."
    )


def hazard_ratio_sentence(fit: Fit, ratio: HazardRatio) -> str:
    follow_up = fit.outcome.follow_up
    assert follow_up
    if math.isnan(ratio.estimate):
        return "There is no hazard ratio: an arm has no event while both are followed."
    return (
        f"The hazard ratio up to {time_text(fit, follow_up.horizon)} is {ratio.estimate:,.2f} "
        f"(95% interval {ratio_interval(ratio.low, ratio.high)})."
    )
