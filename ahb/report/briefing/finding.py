"""The briefing's finding, the two averages behind it, and who was compared."""

from collections.abc import Iterator
from typing import Any

from ahb.fit.fit import Fit
from ahb.fit.follow_up import has_censoring
from ahb.heterogeneity.records import Better
from ahb.report.briefing.bars import places, range_bars
from ahb.report.briefing.words import (
    Words,
    is_clear,
    is_good,
    range_text,
    short_list,
    spelled_out,
)
from ahb.study.encoding import OTHER_LEVEL
from ahb.study.sampling import ZERO_WEIGHT
from ahb.wording.account import account
from ahb.wording.matches import covariate_order
from ahb.wording.segments import listed
from ahb.wording.text import column_label, column_list

_MOST_TRAITS = 8
_LONGEST_TRAITS = 220  # characters
_LEFT_OUT = {
    "missing treatment": "whose group was not recorded",
    OTHER_LEVEL: "in neither group",
    "missing outcome": "whose outcome was not recorded",
    ZERO_WEIGHT: "with a survey weight of zero",
    "missing confounder": "with an important detail missing",
    "held out": "set aside to prepare the matching",
    "trimmed": "too unlike the other group",
    "unmatched": "with nobody comparable",
    "undecided": "for whom the search for a match gave up",
}


def finding(fit: Fit, words: Words, better: Better | None, has_failed: bool) -> dict[str, Any]:
    """Only a clear effect that failed no check gets the large figure, or is called good or bad."""
    effect, show = fit.effect, fit.amounts
    clear, ends = is_clear(effect.low, effect.high), range_text(show, effect.low, effect.high)
    size, verb = show(effect.estimate, signed=True), "lower" if effect.estimate < 0 else "raise"
    if not clear:
        sentence = f"This study cannot tell whether {words.treatment} changes {words.outcome}."
        detail = (
            f"The best estimate is {spelled_out(show)(effect.estimate, signed=True)}, but the "
            f"effect could plausibly be anywhere from {ends}. There may be no effect, but "
            "the study does not show that there is none."
        )
    else:
        sentence = f"{words.treatment} appears to {verb} {words.outcome}."
        detail = f"The true average effect is plausibly between {_between(ends)}."
        if has_failed:
            sentence = (
                f"The figures suggest that {words.treatment} {verb}s {words.outcome}, but they "
                "may mislead."
            )
            detail = (
                f"The estimate is {spelled_out(show)(effect.estimate, signed=True)}. Its range, "
                f"{ends}, allows for chance but not for the failed checks."
            )
        elif fit.outcome.binary:
            detail = f"{_in_a_hundred(effect.estimate, words)} {detail}"
        if better and not has_failed:
            way = "better" if is_good(effect.estimate, better) else "worse"
            detail += f" That is a change for the {way}."
    return {
        "sentence": sentence,
        "detail": detail,
        "stands": clear and not has_failed,
        "size": size.removesuffix(" points") if fit.outcome.binary else size,
        "measure": "percentage points" if fit.outcome.binary else f"per {words.person}, on average",
        "range": ends,
        "bar": range_bars([(effect.low, effect.estimate, effect.high)])[0],
    }


def _between(ends: str) -> str:
    return ends.replace(" to ", " and ", 1)


def _in_a_hundred(difference: float, words: Words) -> str:
    among = 100
    while abs(difference) * among < 10 and among < 1_000_000:
        among *= 10
    way = "more" if difference > 0 else "fewer"
    return f"That is about {abs(difference) * among:.0f} {way} in every {among:,} {words.people}."


def comparison(fit: Fit, words: Words, shows_means: bool) -> dict[str, Any]:
    """The two averages differ by the headline exactly as they are written."""
    show, mean, effect = fit.amounts, fit.outcome_amounts, fit.effect
    gap = show(effect.estimate, signed=True)
    if not shows_means:
        lead = (
            f"This is about {_they(fit, words)}. The two averages behind the estimate of {gap} "
            "are withheld, because they could reveal something about a few individuals."
        )
        return {"lead": lead, "bars": [], "facts": list(_facts(fit, words, False))}
    treated, control = _written_means(fit)
    first, second, arms = mean(treated), mean(control), fit.study.estimand.focal_arms
    they, alike = _they(fit, words), f"comparable {words.people}"
    opening = f"Looking at {words.outcome}, {they}"
    if len(arms) == 2:
        lead = (
            f"{opening} would have averaged {first} had they all been {words.groups[True]}, and "
            f"{second} had they all been {words.groups[False]}."
        )
        titles = [f"If all were {words.groups[arm]}" for arm in (True, False)]
    else:
        own, other = (first, second) if arms[0] else (second, first)
        lead = (
            f"{opening} averaged {own}, and {alike} {words.groups[not arms[0]]} averaged {other}."
        )
        titles = [
            f"{(words.people if arm in arms else alike).capitalize()} {words.groups[arm]}"
            for arm in (True, False)
        ]
    *ends, zero = places([treated, control])
    bars = [
        {"title": title, "text": text, "start": min(end, zero), "width": round(abs(end - zero), 1)}
        for title, text, end in zip(titles, (first, second), ends, strict=True)
    ]
    if fit.outcome.binary and not 0 <= min(treated, control) <= max(treated, control) <= 1:
        lead += " These are estimates, and with little data one can fall below 0% or above 100%."
    return {"lead": lead, "bars": bars, "gap": gap, "facts": list(_facts(fit, words, True))}


def _written_means(fit: Fit) -> tuple[float, float]:
    """With and without treatment. The matches' mean takes up the adjustment and the rounding."""
    show, difference, arms = fit.amounts, fit.effect.estimate, fit.study.estimand.focal_arms
    if arms == (False,):
        control = account(fit).control
        return show.remainder(control, -difference), control
    treated = account(fit).treated if arms == (True,) else fit.estimate.treated_mean
    return treated, show.remainder(treated, difference)


def _they(fit: Fit, words: Words) -> str:
    arms = fit.study.estimand.focal_arms
    where = "in the study" if len(arms) == 2 else words.groups[arms[0]]
    rest = f" who could be compared (out of {fit.wanted:,})" * (len(fit.focal) < fit.wanted)
    return f"the {words.counted(len(fit.focal))} {where}{rest}"


def _facts(fit: Fit, words: Words, shows_means: bool) -> Iterator[tuple[str, str]]:
    """Each with its heading."""
    arms, study = fit.study.estimand.focal_arms, fit.study
    source = f"{words.people} in the other group"
    if len(arms) == 1:
        source = f"ones among the {(study.t != arms[0]).sum():,} in the other group"
    text = f"Each {words.person} was matched with similar {source}, going by {_traits(fit)}."
    text += " The figures allow for any differences in these that remain." * fit.settings.adjust
    if fit.settings.adjust and shows_means and len(arms) == 1:
        # The dashboard and the full report give this one, with the adjustment apart.
        plain = fit.outcome_amounts(account(fit).control if arms[0] else account(fit).treated)
        if plain != fit.outcome_amounts(_written_means(fit)[arms[0]]):
            text += f" Before that allowance, the matches averaged {plain}."
    yield "Alike how?", text
    raw = fit.amounts(fit.steps["unmatched"].estimate, signed=True)
    yield (
        "Why match?",
        f"Simply comparing the two whole groups gives a gap of {raw}, but that mixes the effect "
        "with the ways in which they differed to begin with.",
    )
    read, *stages, _ = fit.flow
    lost = [f"{each.total:,} {_LEFT_OUT.get(each.stage, f'({each.stage})')}" for each in stages]
    everyone = f"the {words.counted(read.total)} in the data"
    text = f"Of {everyone}: {listed(lost)}." if lost else f"None of {everyone}."
    if len(arms) == 1 and 0 < (own := fit.wanted - len(fit.focal)) < sum(e.total for e in stages):
        text += f" That includes {own:,} {words.groups[arms[0]]}."
    yield "Left out?", text
    counted = []
    if (weight := study.roles.sample_weight) is not None:
        counted.append(
            f'Averages follow the survey weight "{column_label(fit, weight)}", so that they stand '
            "for the wider population."
        )
    if has_censoring(fit):
        counted.append("Not everyone was followed to the end, and the figures allow for that.")
    if counted:
        yield "Counted how?", " ".join(counted)


def _traits(fit: Fit) -> str:
    labels = [column_list(fit, [fit.study.names[k]]) for k in covariate_order(fit)]
    return short_list(labels, _MOST_TRAITS, _LONGEST_TRAITS)
