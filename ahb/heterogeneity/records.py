"""What is found about differing effects, as plain dictionaries that a run can store."""

from typing import Literal

from typing_extensions import TypedDict

from ahb.diagnostics.results import Subgroup

LEVEL = 0.05  # a p-value below it is beyond chance
Better = Literal["higher", "lower"]


class Modifier(TypedDict):
    """The last three are for a covariate whose `p_value` is beyond chance."""

    covariate: str
    p_value: float  # allowing for the number of covariates
    spread: float | None  # the standard deviation of the effect along it, among the focal units
    trend: int  # 1 if the effect rises with it, -1 if it falls, and otherwise 0
    p_beyond: float | None  # given the stronger ones, for which it may only be a stand-in


class Split(TypedDict):
    """One condition of a segment, in the values of `Study.x`."""

    covariate: str
    over: float | None  # for a number or a date; None where that end is open
    up_to: float | None
    levels: list[int] | None  # for a category; for a number, empty where only gaps are inside
    missing: bool  # whether a row without a value is inside


class Segment(TypedDict):
    splits: list[Split]
    units: int  # all focal units in it, in both halves
    share: float  # of the focal units, by sampling weight
    held_out: Subgroup  # from the half that had no part in choosing it, matches included


class TargetingPoint(TypedDict):
    """The mean effect in the top `share`, less that in everyone."""

    share: float
    units: int  # graded focal units in the top share
    gain: float
    low: float
    high: float


class Targeting(TypedDict):
    units: int  # graded focal units
    p_value: float  # one-sided, against a ranking that is no better than random
    # By which end of the predicted effects comes first. A gain is positive where the ranking helps.
    higher: list[TargetingPoint]
    lower: list[TargetingPoint]


class HeterogeneityRecord(TypedDict):
    p_value: float  # against one effect for all
    modifiers: list[Modifier]
    segments: list[Segment]  # together they hold every row. Empty if the study is too small.
    segments_p_value: float | None  # against one effect in all of them, in the held-out half
    targeting: Targeting | None  # None if the study is too small


def effects_differ(found: HeterogeneityRecord) -> bool:
    """The other claims wait for this one, so together they raise no more false alarms."""
    return found["p_value"] < LEVEL


def clear_modifiers(found: HeterogeneityRecord) -> list[Modifier]:
    return [e for e in found["modifiers"] if e["p_value"] < LEVEL and effects_differ(found)]


def segments_differ(found: HeterogeneityRecord) -> bool:
    p_value = found["segments_p_value"]
    return effects_differ(found) and p_value is not None and p_value < LEVEL


def beats_random(found: HeterogeneityRecord) -> bool:
    curves = found["targeting"]
    return effects_differ(found) and curves is not None and curves["p_value"] < LEVEL
