"""For whom the treatment works, in words."""

from collections.abc import Sequence

import numpy as np

from ahb.edges import exact_text
from ahb.fit.fit import Fit
from ahb.heterogeneity.records import (
    LEVEL,
    Better,
    HeterogeneityRecord,
    Modifier,
    Split,
    beats_random,
    clear_modifiers,
    effects_differ,
    segments_differ,
)
from ahb.wording.text import column_label, level_text

_CHOOSING = "Choosing people by their predicted effect"
_QUOTED_SHARE = 0.5  # fixed beforehand: the best share of a noisy curve would flatter it
_MOST_NAMED = 3
_LONGEST_ROUND_NUMBER = 12  # characters


def p_text(p_value: float) -> str:
    """Never rounded across the level."""
    if p_value < 0.001:
        return "p < 0.001"
    return f"p = {min(p_value, LEVEL - 0.001):.3f}" if p_value < LEVEL else f"p = {p_value:.2f}"


def difference_text(found: HeterogeneityRecord) -> str:
    chance = p_text(found["p_value"])
    if effects_differ(found):
        return (
            f"The effect differs from one kind of person to another by more than chance ({chance})."
        )
    return (
        f"There is no clear sign that the effect differs from one kind of person to another "
        f"({chance}). It may differ by less than this study can show, and the average is the best "
        "guide for everyone."
    )


def modifiers_text(fit: Fit, found: HeterogeneityRecord) -> str:
    """Empty unless effects differ."""
    clear = clear_modifiers(found)
    if not clear:
        return "No covariate shows it alone." * effects_differ(found)
    own = [each for each in clear if (each["p_beyond"] or 0) < LEVEL]
    text = f"It {_listed([_course(fit, each) for each in own[:_MOST_NAMED]])}."
    if others := [column_label(fit, e["covariate"]) for e in clear if e not in own]:
        verb = "adds" if len(others) == 1 else "add"
        text += f" It also varies with {_listed(others)}, which {verb} nothing clear to that."
    return text


def segments_text(found: HeterogeneityRecord) -> str:
    if not found["segments"]:
        return "The study is too small to choose segments on half of its rows."
    how = "These segments were chosen on half of the rows, and estimated on the other half."
    if (p_value := found["segments_p_value"]) is None:
        return f"{how} That half is too small to compare them."
    if segments_differ(found):
        return f"{how} There they differ by more than chance ({p_text(p_value)})."
    if not effects_differ(found):
        return f"{how} With no clear sign that effects differ, the gaps between them may be chance."
    return f"{how} There the gaps between them could be chance ({p_text(p_value)})."


def targeting_text(fit: Fit, found: HeterogeneityRecord, better: Better | None) -> str:
    """Where the user has not said which way is better, it says what it took."""
    if (curves := found["targeting"]) is None or not (points := curves[better or "higher"]):
        return "The study is too small to grade a ranking by predicted effect."
    if not beats_random(found):
        chance = f" ({p_text(curves['p_value'])})" * (curves["p_value"] >= LEVEL)
        return f"{_CHOOSING} is not clearly better than choosing at random{chance}."
    point, show = min(points, key=lambda e: abs(e["share"] - _QUOTED_SHARE)), fit.amounts
    taken = "" if better else " This takes a higher outcome to be better."
    return (
        f"{_CHOOSING} does better than choosing at random "
        f"({p_text(curves['p_value'])}). In the top {point['share']:.0%}, the gain over a random "
        f"choice is {show(point['gain'])} a person (95% interval "
        f"{show.interval(point['low'], point['high'])}).{taken}"
    )


def segment_rule(fit: Fit, splits: Sequence[Split]) -> str:
    return " and ".join(_split_text(fit, split) for split in splits)


def _split_text(fit: Fit, split: Split) -> str:
    name, levels = split["covariate"], split["levels"]
    covariate, label, values = (
        fit.study.covariate(name),
        column_label(fit, name),
        fit.study.values(name),
    )
    has_gaps = bool(np.isnan(values).any())
    if levels == []:
        return f"{label} is missing"
    if levels is not None:
        others = [k for k in range(len(covariate.levels)) if k not in levels]
        denied = 0 < len(others) < len(levels)
        names = [level_text(covariate.text(k)) for k in (others if denied else levels)]
        text = f"{label} is {'not ' * denied}{_listed(names, 'or')}"
    elif split["over"] is None and split["up_to"] is None:
        return f"{label} is known"
    else:
        text = f"{label} {_range_text(fit, split)}"
    return f"({text}, or missing)" if split["missing"] and has_gaps else text


def _range_text(fit: Fit, split: Split) -> str:
    covariate, values = (
        fit.study.covariate(split["covariate"]),
        fit.study.values(split["covariate"]),
    )
    over, up_to, is_date = split["over"], split["up_to"], covariate.kind == "date"
    inside = values[
        (values > (-np.inf if over is None else over))
        & (values <= (np.inf if up_to is None else up_to))
    ]
    if not is_date and len(inside) and not np.ptp(inside):
        return f"= {covariate.text(inside[0])}"

    def edge(cut: float) -> str:
        if is_date or len(repr(cut)) > _LONGEST_ROUND_NUMBER:
            return covariate.edge_text(cut, values[values > cut].min(initial=np.inf))
        return exact_text(cut)

    ends = (("after" if is_date else "over", over), ("up to", up_to))
    return ", ".join(f"{word} {edge(cut)}" for word, cut in ends if cut is not None)


def _course(fit: Fit, modifier: Modifier) -> str:
    name, trend = modifier["covariate"], modifier["trend"]
    values = fit.study.values(name)
    if trend and len(np.unique(values[~np.isnan(values)])) == 2:
        highest = fit.study.covariate(name).text(np.nanmax(values))
        return (
            f"is {'higher' if trend > 0 else 'lower'} where {column_label(fit, name)} = {highest}"
        )
    return f"{('varies', 'rises', 'falls')[trend]} with {column_label(fit, name)}"


def _listed(items: Sequence[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, (", ".join(items[:-1]), items[-1])))
