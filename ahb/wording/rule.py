"""A box in the user's own terms: values and levels, and a short rule."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ahb.fit.fit import Fit
from ahb.fit.unit import unit_match
from ahb.frozen import FrozenDict
from ahb.memo import per_fit
from ahb.roles import Level
from ahb.tables.covariate import Covariate


@dataclass(frozen=True)
class Condition:
    """What a box asks of one covariate. Bounds are closed, and are the members' own extremes.

    A category has `levels`. A number or date has `low` and `high`, which are None if no member
    has a value. `missing` says whether a missing value is inside.
    """

    name: str
    low: float | pd.Timestamp | None
    high: float | pd.Timestamp | None
    levels: tuple[Level, ...] | None
    missing: bool
    text: str
    binding: bool  # false where the rule can do without it
    bearing: float = 0.0  # by how much it alone brings the rows' predictions nearer the unit's

    def __str__(self) -> str:
        return self.text


class Box(FrozenDict[str, Condition]):
    """Conditions by covariate. It prints as a rule that picks out exactly the group."""

    def __getitem__(self, name: str) -> Condition:
        return super().__getitem__(str(name))

    @property
    def rule(self) -> list[str]:
        """The conditions that pick out the group, the most telling first."""
        binding = (condition for condition in self.values() if condition.binding)
        return [condition.text for condition in sorted(binding, key=lambda c: -c.bearing)]

    def __repr__(self) -> str:
        return " and ".join(self.rule) or "every unit"


@per_fit
def unit_box(fit: Fit, row: int) -> Box:
    """The smallest box around the unit's group."""
    return _box(fit, row, whole=True)


def unit_rule(fit: Fit, row: int) -> list[str]:
    """The box's `rule`, without the work for the covariates that are not in it."""
    return _box(fit, row, whole=False).rule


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
    name, inside = covariate.name, values[members]
    observed = np.unique(inside[~np.isnan(inside)])
    missing = bool(np.isnan(inside).any())
    low = high = levels = None
    if covariate.kind == "category":
        levels = tuple(covariate.levels[int(position)] for position in observed)
        text = f"{name} is {' or '.join(map(str, levels))}"
        text = text if len(levels) < 2 else f"{name} is one of {', '.join(map(str, levels))}"
    elif len(observed):
        low, high = (covariate.decoded(value) for value in observed[[0, -1]])
        text = _range_text(covariate, values, observed[0], observed[-1])
    if not len(observed):
        text = f"{name} is missing"
    elif missing:
        text = f"({text}, or missing)"
    return Condition(
        name, low, high, levels, missing, text, bearing is not None, float(bearing or 0)
    )


def _range_text(covariate: Covariate, values: np.ndarray, low: float, high: float) -> str:
    name = covariate.name
    below = values[values < low].max(initial=-np.inf)
    above = values[values > high].min(initial=np.inf)
    start, end = covariate.edge_text(low, below), covariate.edge_text(high, above)
    if start == end:
        return f"{name} = {start}"
    if np.isinf(below) and np.isfinite(above):
        return f"{name} ≤ {end}"
    if np.isinf(above) and np.isfinite(below):
        return f"{name} ≥ {start}"
    return f"{start} ≤ {name} ≤ {end}"
