"""The segments and the targeting curve under the rules for small groups."""

from typing import NamedTuple

import numpy as np

from ahb.fit.fit import Fit
from ahb.heterogeneity.records import HeterogeneityRecord, Segment, Split, TargetingPoint
from ahb.heterogeneity.segments import segment_rows
from ahb.report.disclosure import cut_stand_in, fewest_rows
from ahb.report.withholding import unnamed
from ahb.wording.heterogeneity import segment_rule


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
    fewest, blind = fewest_rows(fit), unnamed(fit)
    if any(_is_small(blind, each, fewest) for each in found["segments"]):
        return []
    return [_safe_segment(blind, each, fewest) for each in found["segments"]]


def safe_targeting(fit: Fit, found: HeterogeneityRecord) -> HeterogeneityRecord:
    """The record with only those points of its curves that lie enough units apart."""
    if (curves := found["targeting"]) is None:
        return found
    fewest = fewest_rows(fit)

    def thinned(points: list[TargetingPoint]) -> list[TargetingPoint]:
        # Outward from the middle, which is the point that the sentence quotes.
        kept: list[TargetingPoint] = []
        for point in sorted(points, key=lambda each: abs(each["share"] - 0.5)):
            others = (0, curves["units"], *(each["units"] for each in kept))
            kept += [point] * all(abs(point["units"] - units) >= fewest for units in others)
        return sorted(kept, key=lambda each: each["share"])

    safe = curves | {"higher": thinned(curves["higher"]), "lower": thinned(curves["lower"])}
    return found | {"targeting": safe}


def _is_small(fit: Fit, segment: Segment, fewest: int) -> bool:
    """Also where missing values fill it, and its cut point lies among the most extreme rows."""
    counts = [segment["units"]]
    for split in segment["splits"]:
        if split["levels"] is None:
            known = ~np.isnan(fit.study.values(split["covariate"]))
            inside = segment_rows(fit.study, [split])
            counts += [int((known & inside).sum()), int((known & ~inside).sum()) or fewest]
    return min(counts) < fewest


def _safe_segment(fit: Fit, segment: Segment, fewest: int) -> SafeSegment:
    splits, held = [_safe_split(fit, s, fewest) for s in segment["splits"]], segment["held_out"]
    rule = segment_rule(fit, splits) + " (roughly)" * (splits != segment["splits"])
    if min(held["units"], held["n_treated"], held["n_control"]) < fewest:
        return SafeSegment(rule, segment["share"], None, None, None)
    return SafeSegment(rule, segment["share"], held["estimate"], held["low"], held["high"])


def _safe_split(fit: Fit, split: Split, fewest: int) -> Split:
    name = split["covariate"]

    def safe(cut: float | None) -> float | None:
        if cut is None:
            return None
        stand_in = cut_stand_in(fit.study.covariate(name), fit.study.values(name), cut, fewest)
        return cut if stand_in is None else stand_in

    return split | {"over": safe(split["over"]), "up_to": safe(split["up_to"])}
