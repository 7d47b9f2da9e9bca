"""A selection of rows, as conditions on named columns, so that it is known how it was made."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ahb.diagnostics.circularity import encode_column
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.follow_up import empty_times
from ahb.memo import per_fit
from ahb.plots.axis import outcome_column
from ahb.tables.covariate import Covariate

# The columns of `Fit.units` that can be selected on.
MEASURES = {
    "cate": Covariate("Effect", "number"),
    "low": Covariate("Interval's lower end", "number"),
    "high": Covariate("Interval's upper end", "number"),
    "n_treated": Covariate("Treated in box", "number"),
    "n_control": Covariate("Controls in box", "number"),
    "optimal": Covariate("Proof", "category", ("not proven", "optimal")),
    "poor_overlap": Covariate("Overlap", "category", ("in range", "poor")),
}
_EFFECTS = ("cate", "low", "high")


@dataclass(frozen=True)
class Field:
    """A column of the table, or one of `MEASURES`. The user's columns may share their names."""

    name: str
    is_measure: bool = False


@dataclass(frozen=True)
class Filter:
    """Closed bounds, or levels. With no level at all, it admits at most the missing values."""

    field: Field
    low: float | None = None
    high: float | None = None
    levels: tuple[str, ...] | None = None
    missing: bool = False


Selection = tuple[Filter, ...]  # all must hold; empty selects every row


def open_filter(field: Field) -> Filter:
    """It admits every row, so it only takes away an earlier filter."""
    return Filter(field, missing=True)


@per_fit
def fields(fit: Fit) -> list[Field]:
    """The analysis's columns, the table's others, and the measures."""
    roles = fit.study.roles
    arms = [roles.treatment] if fit.study.estimand.covers_both_arms or roles.pools_levels else []
    others = [name for name in map(str, fit.table.columns) if name not in roles.columns]
    weights = [] if roles.sample_weight is None else [roles.sample_weight]
    names = (*roles.covariates, *arms, roles.outcome, *roles.time_columns, *weights, *others)
    columns = (Field(name) for name in dict.fromkeys(names) if name not in empty_times(fit))
    return [*columns, *(Field(name, True) for name in MEASURES)]


@per_fit
def field_values(fit: Fit, field: Field) -> tuple[Covariate, np.ndarray]:
    """One value per row. A measure is NaN outside the average, and is as it is written."""
    study, name = fit.study, field.name
    if field not in fields(fit):
        raise InputError(f'This run has no column "{name}" to select on.')
    if field.is_measure:
        values = np.full(len(study), np.nan)
        factor = fit.amounts.factor if name in _EFFECTS else 1
        values[fit.focal] = fit.units[name].to_numpy(float) * factor
        return MEASURES[name], values
    if name == study.outcome.name:
        return outcome_column(fit)
    column = encode_column(fit, name)
    return column.covariate, column.values


@per_fit
def selected(fit: Fit, selection: Selection) -> np.ndarray:
    """A mask over all rows."""
    mask = np.ones(len(fit.study), bool)
    for each in selection:
        covariate, values = field_values(fit, each.field)
        if each.levels is None:
            inside = values >= (-np.inf if each.low is None else each.low)
            inside &= values <= (np.inf if each.high is None else each.high)
        else:
            codes = [k for k, level in enumerate(covariate.levels) if str(level) in each.levels]
            inside = np.isin(values, codes)
        mask &= inside | (np.isnan(values) & each.missing)
    return mask


def refined(selection: Selection, filters: Iterable[Filter]) -> Selection:
    """New filters replace those on the same fields."""
    added = tuple(filters)
    replaced = {each.field for each in added}
    kept = (each for each in selection if each.field not in replaced)
    return (*kept, *(each for each in added if each != open_filter(each.field)))
