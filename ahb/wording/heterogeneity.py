"""For whom the treatment works, in words. They never say "people": a unit can be a firm."""

import numpy as np

from ahb.fit.fit import Fit
from ahb.heterogeneity.records import (
    LEVEL,
    Better,
    HeterogeneityRecord,
    Modifier,
    Segment,
    TargetingPoint,
    beats_random,
    clear_modifiers,
    effects_differ,
    segments_differ,
)
from ahb.study.clusters import count_clusters
from ahb.wording.better import HARMED_LESS, average_helps, outcome_measure
from ahb.wording.segments import answer_of, is_yes_or_no, listed, segment_effect
from ahb.wording.sentences import outcome_phrase
from ahb.wording.text import column_label

_CHOOSING = "Choosing whom to treat by predicted effect"
_QUOTED_SHARE = 0.5  # fixed beforehand: the best share of a noisy curve would flatter it
_MOST_NAMED = 3
_FEWEST_CLUSTERS = 10  # the z of a score test cannot pass the root of their number


def p_text(p_value: float) -> str:
    """Never rounded across the level."""
    if p_value < 0.001:
        return "p < 0.001"
    return f"p = {min(p_value, LEVEL - 0.001):.3f}" if p_value < LEVEL else f"p = {p_value:.2f}"


def short_answer(found: HeterogeneityRecord) -> str:
    """One line to open with. It has the bad news about targeting, if there is any."""
    is_graded = found["targeting"] is not None
    if not effects_differ(found):
        also = ", or that targeting would beat a random choice" * is_graded
        return f"There is no clear sign that effects differ{also}."
    if beats_random(found):
        return "Effects differ, and the study can partly predict for whom."
    but = "does not clearly beat a random choice" if is_graded else "cannot be graded here"
    return f"Effects differ, but targeting {but}."


def difference_text(fit: Fit, found: HeterogeneityRecord) -> str:
    chance = p_text(found["p_value"])
    if effects_differ(found):
        return f"The effect varies by more than chance could explain ({chance})."
    if 0 < (count := count_clusters(fit.study.clusters)) < _FEWEST_CLUSTERS:
        return (
            f"With only {count} clusters, the study can hardly show that the effect varies, "
            f"however much it does ({chance}). The average is all that it supports."
        )
    return (
        f"The effect varies no more than chance could explain ({chance}). It may still differ in "
        "ways that this study cannot show, but the average is the best guide for all."
    )


def spread_text(found: HeterogeneityRecord | None) -> str:
    """For a histogram of unit effects. `found` is None before the test has run."""
    if found is None:
        return "Some or all of this spread is noise."
    chance = p_text(found["p_value"])
    if effects_differ(found):
        return f"Effects differ by more than chance ({chance}), but some of this spread is noise."
    return f"This spread may be all noise: there is no clear sign that effects differ ({chance})."


def modifiers_text(fit: Fit, found: HeterogeneityRecord) -> str:
    """Empty unless effects differ."""
    if not (clear := clear_modifiers(found)):
        return "No single characteristic accounts for that." * effects_differ(found)
    own = [each for each in clear if not is_stand_in(each)]
    steady = [each for each in own[:_MOST_NAMED] if each["trend"]]
    sentences = []
    if steady:
        places = listed([modifier_course(fit, each) for each in steady])
        sentences.append(f"{_growing(fit)} {places}.")
    if uneven := [each for each in own if each not in steady]:
        sentences.append(f"The effect {'also ' * bool(steady)}varies with {_names(fit, uneven)}.")
    if stand_ins := [each for each in clear if each not in own]:
        link = "that may only reflect" if len(stand_ins) == 1 else "those may only reflect"
        sentences.append(
            f"It varies with {_names(fit, stand_ins)} too, but {link} {_names(fit, own, 'or')}."
            if own
            else f"The effect varies with {_names(fit, stand_ins)}."
        )
    return " ".join(sentences)


def is_stand_in(modifier: Modifier) -> bool:
    """Whether it adds nothing clear to the stronger ones."""
    return (modifier["p_beyond"] or 0) >= LEVEL


def modifier_course(fit: Fit, modifier: Modifier) -> str:
    """For one with a trend: where the effect is larger, in the direction of the average."""
    name, upward = modifier["covariate"], modifier["trend"] * (_direction(fit) or 1) > 0
    covariate, values = fit.study.covariate(name), fit.study.values(name)
    label, distinct = column_label(fit, name), np.unique(values[~np.isnan(values)])
    if len(distinct) == 2:
        end = distinct[int(upward)]
        answer = answer_of(fit, name, end)
        return (
            f'where "{label}" is {answer}' if answer else f"where {label} = {covariate.text(end)}"
        )
    ends = ("earlier", "later") if covariate.kind == "date" else ("lower", "higher")
    return f"where {label} is {ends[upward]}"


def modifier_cells(fit: Fit, found: HeterogeneityRecord, modifier: Modifier) -> list[str]:
    """For a table: its label, what the effect does along it, and the p-value."""
    course = "No clear sign that it matters"
    if modifier in clear_modifiers(found):
        grows = ("More positive", "Larger rise", "Larger fall")[_direction(fit)]
        if is_stand_in(modifier):
            course = "Varies, but that may only reflect those above"
        elif modifier["trend"]:
            course = f"{grows} {modifier_course(fit, modifier)}"
        else:
            course = "Varies with it"
    return [column_label(fit, modifier["covariate"]), course, p_text(modifier["p_value"])]


def segments_text(found: HeterogeneityRecord) -> str:
    """What to make of them comes first."""
    if not found["segments"]:
        return "The study is too small, or too uniform, to choose segments on half of its rows."
    how = "They were chosen on one half of the study, and measured on the other."
    if (p_value := found["segments_p_value"]) is None:
        return f"These segments are too small to compare. {how}"
    if segments_differ(found):
        return (
            f"At least two of these segments differ by more than chance ({p_text(p_value)}). {how}"
        )
    if not effects_differ(found):
        return (
            "These segments are not findings: with no clear sign that effects differ, the gaps "
            f"between them may be chance. {how}"
        )
    return (
        f"The gaps between these segments could be chance ({p_text(p_value)}). {how} Half a "
        "study can miss a difference that the whole of it shows."
    )


def all_rows_text(fit: Fit, found: HeterogeneityRecord, segment: Segment) -> str:
    """Beside a segment's effect in all rows, which is not the one to quote."""
    text = "Half of these rows chose this segment, so this tends to overstate its gap."
    effect, ends = segment_effect(fit, segment)
    text += f" The other half gives {effect} ({ends})." * bool(ends)
    return text + " The gap could be chance." * (not segments_differ(found))


def targeting_text(fit: Fit, found: HeterogeneityRecord, better: Better | None) -> str:
    """Until the user has said which way is better, it calls nothing a gain."""
    if (curves := found["targeting"]) is None or not (points := curves[better or "higher"]):
        return "The study is too small to tell whether targeting would beat a random choice."
    chance = p_text(curves["p_value"])
    if not beats_random(found):
        why = f" ({chance})" if curves["p_value"] >= LEVEL else ", as effects may not differ at all"
        return f"{_CHOOSING} is not clearly better than choosing at random{why}."
    point, show = quoted_point(points), fit.amounts
    gain, ends = show(point["gain"]), f"95% interval {show.interval(point['low'], point['high'])}"
    if better is None:
        return (
            f"A ranking by predicted effect does better than a random order ({chance}). In its top "
            f"{point['share']:.0%}, the effect is {gain} above the average ({ends}). Whether to "
            f"treat them first or last depends on whether a higher {outcome_measure(fit)} is good."
        )
    return (
        f"{_CHOOSING} does better than choosing at random ({chance}). Treating the most promising "
        f"{point['share']:.0%}, in place of a random {point['share']:.0%}, gains {gain} for each "
        f"one treated ({ends}), where a gain is a {better} {outcome_measure(fit)}."
    ) + f" {HARMED_LESS}" * (not average_helps(fit, better))


def quoted_point(points: list[TargetingPoint]) -> TargetingPoint:
    return min(points, key=lambda each: abs(each["share"] - _QUOTED_SHARE))


def _direction(fit: Fit) -> int:
    """The sign of the average effect, or 0 where that is in doubt."""
    return int(fit.effect.low > 0) - int(fit.effect.high < 0)


def _growing(fit: Fit) -> str:
    """A negative effect that "rises" gets smaller, so the sentence names the rise or the fall."""
    outcome = outcome_phrase(fit, "chance")
    if direction := _direction(fit):
        return f"The {'rise' if direction > 0 else 'fall'} in {outcome} is larger"
    return f"The treatment does more to raise {outcome}, or less to lower it,"


def _names(fit: Fit, modifiers: list[Modifier], word: str = "and") -> str:
    """A label such as "Owns a home" fits a sentence only in quotes."""
    labels = {each["covariate"]: column_label(fit, each["covariate"]) for each in modifiers}
    names = [f'"{text}"' if is_yes_or_no(fit, name) else text for name, text in labels.items()]
    if len(names) > _MOST_NAMED + 1:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"]
    return listed(names, word)
