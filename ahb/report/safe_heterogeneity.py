"""The segments and the targeting curve under the rules for small groups."""

from typing import NamedTuple

import numpy as np

from ahb.fit.fit import Fit
from ahb.heterogeneity.records import HeterogeneityRecord, Segment, Split, TargetingPoint
from ahb.heterogeneity.segments import segment_rows
from ahb.report.disclosure import TOO_LITTLE, cut_stand_in, fewest_rows
from ahb.report.withholding import unnamed
from ahb.wording.segments import segment_rule


class SafeSegment(NamedTuple):
    rule: str  # it ends in "(roughly)" where a round number stands in for a cut point
    share: float  # of the focal units. Show whole percents, since Table 1 may withhold the count.
    estimate: float | None  # these three are None where too few units were held out
    low: float | None
    high: float | None


def safe_segments(fit: Fit, found: HeterogeneityRecord) -> list[SafeSegment]:
    """In the record's order. None at all if one is small, since the others would give it back.

    `fit` is the run's own, whose table says who is one person.
    """
    blind, segments = unnamed(fit), []
    for safe, exact in zip(safe_record(fit, found)["segments"], found["segments"], strict=False):
        rule = segment_rule(blind, safe["splits"])
        rule += " (roughly)" * (safe["splits"] != exact["splits"])
        held = safe["held_out"]
        segments.append(
            SafeSegment(rule, safe["share"], held["estimate"], held["low"], held["high"])
        )
    return segments


def safe_record(fit: Fit, found: HeterogeneityRecord) -> HeterogeneityRecord:
    """For the sentences and figures of `unnamed(fit)`, which show no segment's counts or risks."""
    fewest, segments = fewest_rows(fit), found["segments"]
    if any(_is_small(fit, each, fewest) for each in segments):
        segments = []
    safe = [_safe_segment(fit, each, fewest) for each in segments]
    return safe_targeting(fit, found) | {"segments": safe}


def safe_targeting(fit: Fit, found: HeterogeneityRecord) -> HeterogeneityRecord:
    """The record with only those points of its curves that lie enough units apart."""
    if (curves := found["targeting"]) is None:
        return found
    higher, lower = (
        _thinned(points, curves["units"], fewest_rows(fit))
        for points in (curves["higher"], curves["lower"])
    )
    return found | {"targeting": curves | {"higher": higher, "lower": lower}}


def _thinned(points: list[TargetingPoint], graded: int, fewest: int) -> list[TargetingPoint]:
    """Outward from the middle, which the sentence quotes."""
    kept: list[TargetingPoint] = []
    for point in sorted(points, key=lambda each: abs(each["share"] - 0.5)):
        others = (0, graded, *(each["units"] for each in kept))
        kept += [point] * all(abs(point["units"] - units) >= fewest for units in others)
    return sorted(kept, key=lambda each: each["share"])


def _is_small(fit: Fit, segment: Segment, fewest: int) -> bool:
    """Also where missing values fill it, and its cut point lies among the most extreme rows."""
    counts = [segment["units"]]
    for split in segment["splits"]:
        if split["levels"] is None:
            known = ~np.isnan(fit.study.values(split["covariate"]))
            inside = segment_rows(fit.study, [split])
            counts += [int((known & inside).sum()), int((known & ~inside).sum()) or fewest]
    return min(counts) < fewest


def _safe_segment(fit: Fit, segment: Segment, fewest: int) -> Segment:
    splits, held = [_safe_split(fit, s, fewest) for s in segment["splits"]], segment["held_out"]
    if held["reason"] or min(held["units"], held["n_treated"], held["n_control"]) < fewest:
        held = held | {"estimate": None, "low": None, "high": None, "reason": TOO_LITTLE}
    return segment | {"splits": splits, "held_out": held | {"note": None}}


def _safe_split(fit: Fit, split: Split, fewest: int) -> Split:
    name = split["covariate"]

    def safe(cut: float | None) -> float | None:
        if cut is None:
            return None
        stand_in = cut_stand_in(
            fit.study.covariate(name), fit.study.values(name), cut, fewest, keep_round=True
        )
        return cut if stand_in is None else stand_in

    return split | {"over": safe(split["over"]), "up_to": safe(split["up_to"])}
