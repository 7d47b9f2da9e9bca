"""A box in the user's own terms: values and levels, and a short rule."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ahb.edges import exact_text, read_number
from ahb.fit.fit import Fit
from ahb.fit.unit import unit_match
from ahb.frozen import FrozenDict
from ahb.memo import per_fit
from ahb.roles import Level
from ahb.shown import Shown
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
    study, unit = fit.study, unit_match(fit, row)
    admitted = {
        k: _admitted(study.covariates[k], study.x[:, k], study.x[unit.members, k])
        for k in np.flatnonzero(unit.restricted).tolist()
    }
    # Leave out, loosest first, each condition whose excluded rows the others exclude too.
    exclusions = np.sum([~rows for rows in admitted.values()], axis=0)
    for k in sorted(admitted, key=lambda k: -admitted[k].sum()):
        if (exclusions[~admitted[k]] > 1).all():
            exclusions -= ~admitted.pop(k)
    # A condition is as telling as the rows that it shuts out are unlike the unit.
    points = fit.problem.points
    unlike = np.abs(points - points[row]).sum(axis=1)
    bearings = {k: max(unlike.mean() - unlike[rows].mean(), 0.0) for k, rows in admitted.items()}
    conditions = (
        _condition(study.covariates[k], study.x[:, k], unit.members, bearings.get(k))
        for k in map(study.names.index, study.roles.covariates)
        if whole or k in bearings
    )
    return Box((condition.name, condition) for condition in conditions)


def _admitted(covariate: Covariate, values: np.ndarray, inside: np.ndarray) -> np.ndarray:
    observed = inside[~np.isnan(inside)]
    if covariate.kind == "category" or not len(observed):
        admitted = np.isin(values, observed)
    else:
        admitted = (observed.min() <= values) & (values <= observed.max())
    return admitted | np.isnan(values) if len(observed) < len(inside) else admitted


def _condition(
    covariate: Covariate, values: np.ndarray, members: np.ndarray, bearing: float | None
) -> Condition:
    """`bearing` is None where the rule can do without the condition."""
    label, inside = isolated(covariate.label), values[members]
    observed = np.unique(inside[~np.isnan(inside)])
    missing = bool(np.isnan(inside).any())
    low = high = levels = None
    written: tuple[str, ...] = ()
    if covariate.kind == "category":
        levels = tuple(covariate.levels[int(position)] for position in observed)
        text = f"{label} is {'one of ' * (len(levels) > 1)}{', '.join(map(level_text, levels))}"
    elif len(observed):
        low, high = (covariate.decoded(value) for value in observed[[0, -1]])
        below = values[values < observed[0]].max(initial=-np.inf)
        above = values[values > observed[-1]].min(initial=np.inf)
        ends = covariate.edge_text(observed[0], below), covariate.edge_text(observed[-1], above)
        text = _range_text(label, *ends, np.isfinite(below), np.isfinite(above))
        written = ends if covariate.kind == "number" else ()
    if not len(observed):
        text = f"{label} is missing"
    elif missing:
        text = f"({text}, or missing)"
    binding = bearing is not None
    return Condition(
        covariate.name, low, high, levels, missing, text, binding, float(bearing or 0), written
    )


def _range_text(label: str, start: str, end: str, any_below: bool, any_above: bool) -> str:
    if start == end:
        return f"{label} = {start}"
    if any_above and not any_below:
        return f"{label} ≤ {end}"
    if any_below and not any_above:
        return f"{label} ≥ {start}"
    return f"{start} ≤ {label} ≤ {end}"
