"""For whom it works, in the briefing. Its claims are those of `ahb.heterogeneity.records`."""

from typing import Any

from ahb.fit.fit import Fit
from ahb.heterogeneity.records import (
    Better,
    HeterogeneityRecord,
    beats_random,
    effects_differ,
    segments_differ,
)
from ahb.report.briefing.bars import range_bars
from ahb.report.briefing.words import Words, is_clear, range_text, spelled_out
from ahb.report.safe_heterogeneity import safe_segments, safe_targeting
from ahb.report.withholding import unnamed
from ahb.wording.better import HARMED_LESS, average_helps
from ahb.wording.heterogeneity import modifiers_text, quoted_point


def for_whom(
    fit: Fit, words: Words, found: HeterogeneityRecord | None, better: Better | None
) -> dict[str, Any]:
    """`fit` is the run's own, whose table says who is one person."""
    section: dict[str, Any] = {"segments": [], "caveat": "", "choosing": ""}
    if found is None:
        text = "The average above may not hold for everyone."
        return section | {"answer": "This has not been examined yet.", "text": text}
    if not effects_differ(found):
        answer = f"There is no clear sign that the effect differs between kinds of {words.people}."
        text = (
            "It may differ by less than this study can detect. The study gives no ground for "
            "choosing some over others."
        )
        return section | {"answer": answer, "text": text}
    blind, segments = unnamed(fit), _segments(fit, found)
    return {
        "answer": "The effect is not the same for everyone.",
        "text": modifiers_text(blind, found),
        "segments": segments,
        "could_be_chance": not segments_differ(found),
        "caveat": _caveat(found, words, segments),
        "choosing": _choosing_text(blind, words, safe_targeting(fit, found), better),
    }


def _segments(fit: Fit, found: HeterogeneityRecord) -> list[dict[str, Any]]:
    show, segments = fit.amounts, safe_segments(fit, found)
    ranges = {
        place: (each.low, each.estimate, each.high)
        for place, each in enumerate(segments)
        if each.estimate is not None and each.low is not None and each.high is not None
    }
    rows: list[dict[str, Any]] = [
        {"rule": each.rule, "share": f"{each.share:.0%}", "bar": None} for each in segments
    ]
    for (place, (low, estimate, high)), bar in zip(
        ranges.items(), range_bars([*ranges.values()]), strict=True
    ):
        rows[place] |= {
            "effect": show(estimate, signed=True),
            "range": range_text(show, low, high),
            "is_clear": is_clear(low, high),
            "bar": bar,
            "is_weak": bool(found["segments"][place]["held_out"]["note"]),
        }
    return rows if ranges else []


def _caveat(found: HeterogeneityRecord, words: Words, segments: list[dict[str, Any]]) -> str:
    if not segments:
        return "The study is too small, or too uniform, to give figures for separate segments."
    gaps = "These segments are only a rough guide: the gaps between them could be chance."
    if segments_differ(found):
        gaps = "At least two of these segments differ by more than chance would explain."
    weak = " † means that the matches are fewer or less alike, so the figure is less sure."
    return (
        f"{gaps} Half of the {words.people} served to pick them and the other half to measure "
        "them, so they need not average to the overall figure."
    ) + weak * any(each.get("is_weak") for each in segments)


def _choosing_text(
    fit: Fit, words: Words, found: HeterogeneityRecord, better: Better | None
) -> str:
    """Until the user has said which way is better, neither end of the ranking is the good one."""
    curves, ranking = found["targeting"], f"{words.people} by the effect predicted for each"
    if curves is None or not (points := curves[better or "higher"]):
        return f"The study is too small to tell whether choosing {ranking} would help."
    if not beats_random(found):
        return f"Choosing {ranking} is not clearly better than choosing at random."
    point, show = quoted_point(points), fit.amounts
    share = "half" if point["share"] == 1 / 2 else f"{point['share']:.0%}"
    gain = spelled_out(show)(point["gain"], signed=True)
    ends = f"plausibly {range_text(show, point['low'], point['high'])}"
    ends += "" if is_clear(point["low"], point["high"]) else ", so its size is unclear"
    if better:
        return (
            f"Choosing {ranking} beats choosing at random. Taking the most promising {share}, "
            f"rather than a random {share}, gains an estimated {gain} per {words.person} ({ends})."
        ) + f" {HARMED_LESS}" * (not average_helps(fit, better))
    return (
        f"Ranking {ranking} beats a random order. In the {share} ranked highest, the "
        f"effect differed from the average by {gain} ({ends}). Whether to choose them first or "
        "last depends on whether a higher outcome is good or bad."
    )
