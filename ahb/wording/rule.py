"""A box in the user's own terms: values and levels, and a short rule."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from ahb.boxes.box_set import BoxSet
from ahb.edges import exact_text, read_number
from ahb.fit.fit import Fit
from ahb.fit.unit import unit_match
from ahb.frozen import FrozenDict
from ahb.memo import per_fit
from ahb.roles import Level
from ahb.shown import Shown
from ahb.study.study import Study
from ahb.tables.covariate import Covariate
from ahb.wording.text import isolated, level_text


@dataclass(frozen=True, repr=False)
class Condition(Shown):
    """What a box asks of one covariate. Bounds are closed, and are the members' own extremes.

    A category has `levels`. A number or date has `low` and `high`, which are None if no member
    has a value. `missing` says whether a missing value is inside. `name` is the column's own, and
    `text` is in its label.
    """

    name: str
    low: float | pd.Timestamp | None
    high: float | pd.Timestamp | None
    levels: tuple[Level, ...] | None
    missing: bool
    text: str
    binding: bool  # false where the rule can do without it
    bearing: float = 0.0  # by how much it alone brings the rows' predictions nearer the unit's
    written: tuple[str, ...] = ()  # a number's two bounds, as in `text`

    def __str__(self) -> str:
        return self.text


class Box(Shown, FrozenDict[str, Condition]):
    """Conditions by covariate. It prints as a rule that picks out exactly the group."""

    def __getitem__(self, name: str) -> Condition:
        return super().__getitem__(str(name))

    @property
    def rule(self) -> list[str]:
        """The conditions that pick out the group, the most telling first."""
        return [condition.text for condition in _most_telling_first(self)]

    def __repr__(self) -> str:
        return " and ".join(self.rule) or "every unit"


@per_fit
def unit_box(fit: Fit, row: int) -> Box:
    """The smallest box around the unit's group."""
    return _box(fit, row, whole=True)


def unit_rule(fit: Fit, row: int) -> list[str]:
    """The box's `rule`, without the work for the covariates that are not in it."""
    return _rule_box(fit, row).rule


def focal_rules(fit: Fit, rows: np.ndarray) -> list[list[str]]:
    """The `unit_rule` of some units in the average, in one pass over each covariate."""
    boxes = worded_boxes(fit.study, fit.boxes.of(rows), fit.problem.points, fit.study.x[rows])
    return [box.rule for box in boxes]


def rule_conditions(fit: Fit, row: int) -> list[Condition]:
    return _most_telling_first(_rule_box(fit, row))


def _most_telling_first(box: Box) -> list[Condition]:
    return sorted((each for each in box.values() if each.binding), key=lambda c: -c.bearing)


def member_text(fit: Fit, row: int, name: str, member: int) -> str:
    """A value in the box of `row`: in its column's format, or else as `finer_texts` has it."""
    plain = fit.study.covariate(name).text(fit.study.values(name)[member])
    return finer_texts(fit, row).get(name, {}).get(member, isolated(plain))


@per_fit
def finer_texts(fit: Fit, row: int) -> dict[str, dict[int, str]]:
    """By covariate and member, the few values that rounding would put outside the unit's rule.

    They lie next to a bound that needs more digits than its column has, and they get as many.
    """
    members, finer = unit_match(fit, row).members, dict[str, dict[int, str]]()
    for name, condition in _rule_box(fit, row).items():
        covariate, values = fit.study.covariate(name), fit.study.values(name)
        for outward, written in zip((-1, 1), condition.written, strict=False):
            bound, amounts = read_number(written), covariate.amounts
            reach = 10.0**-amounts.decimals if amounts else 1e-5 * abs(bound)
            decimals = len(written.partition(".")[2])
            show = replace(amounts, decimals=decimals) if amounts else exact_text
            if amounts and decimals == amounts.decimals:
                continue
            for member in members[np.abs(values[members] - bound) < reach].tolist():
                if outward * (read_number(covariate.text(values[member])) - bound) > 0:
                    finer.setdefault(name, {})[member] = show(values[member])
    return finer


@per_fit
def _rule_box(fit: Fit, row: int) -> Box:
    return _box(fit, row, whole=False)


def _box(fit: Fit, row: int, whole: bool) -> Box:
    box, study = unit_match(fit, row).box, fit.study
    return worded_boxes(study, box, fit.problem.points, study.x[[row]], whole)[0]


def worded_boxes(
    study: Study, boxes: BoxSet, points: np.ndarray, own: np.ndarray, whole: bool = False
) -> list[Box]:
    """`own` has each unit's covariates. Only a `whole` box has the conditions outside its rule."""
    bearings, found = boxes.bearings(points), [dict[str, Condition]() for _ in own]
    for k in map(study.names.index, study.roles.covariates):
        if len(wanted := np.flatnonzero(whole | ~np.isnan(bearings[:, k]))):
            conditions = _conditions(study.covariates[k], k, boxes.take(wanted), own[wanted, k])
            for b, condition in zip(wanted, conditions, strict=True):
                if not np.isnan(bearing := float(bearings[b, k])):
                    condition = replace(condition, binding=True, bearing=bearing)
                found[b][condition.name] = condition
    return list(map(Box, found))


def _conditions(
    covariate: Covariate, k: int, boxes: BoxSet, own: np.ndarray
) -> Iterator[Condition]:
    label, edge_text = isolated(covariate.label), cache(covariate.edge_text)
    asked, (below, above) = boxes.conditions(k), boxes.next_outside(k)
    for b, value in enumerate(own.tolist()):
        missing = asked.missing is not None and bool(asked.missing[b])
        low = high = levels = None
        text, written = "", tuple[str, ...]()
        if covariate.kind == "category":
            levels = tuple(
                covariate.levels[level] for level, held in asked.levels.items() if held[b]
            )
            listed = ", ".join(map(level_text, levels))
            text = f"{label} is {'one of ' * (len(levels) > 1)}{listed}" if levels else ""
        elif asked.low is not None and asked.high is not None and not np.isnan(asked.low[b]):
            # A new unit's value may lie beyond its group's. A missing one changes nothing.
            bounds = min(asked.low[b], value), max(asked.high[b], value)
            low, high = map(covariate.decoded, bounds)
            ends = edge_text(bounds[0], below[b]), edge_text(bounds[1], above[b])
            text = _range_text(label, *ends, below[b] > -np.inf, above[b] < np.inf)
            written = ends if covariate.kind == "number" else ()
        if not text:
            text = f"{label} is missing"
        elif missing:
            text = f"({text}, or missing)"
        yield Condition(covariate.name, low, high, levels, missing, text, False, 0.0, written)


def _range_text(label: str, start: str, end: str, any_below: bool, any_above: bool) -> str:
    if start == end:
        return f"{label} = {start}"
    if any_above and not any_below:
        return f"{label} ≤ {end}"
    if any_below and not any_above:
        return f"{label} ≥ {start}"
    return f"{start} ≤ {label} ≤ {end}"
