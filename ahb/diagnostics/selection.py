"""Whether a set of units was chosen on the outcome or on estimated effects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import comb

from ahb.fit.fit import Fit
from ahb.models.features import feature_matrix
from ahb.models.folds import at_most
from ahb.tables.columns import Column
from ahb.tables.encoding import encode_covariate
from ahb.tables.labels import column_named
from ahb.tables.study import Covariate

OUTCOME = "the outcome"
ESTIMATED_EFFECTS = "estimated effects"
_NEAR_COPY = 0.98  # a squared correlation
_BY_CHANCE = 1e-3
_MANY_VALUES = 10
_MOST_ROWS_PER_ARM = 5_000


@dataclass(frozen=True)
class Encoded:
    """Any column of the table, on the study's rows."""

    covariate: Covariate
    values: np.ndarray
    is_matched_on: bool  # a covariate, or the treatment


def encode_column(fit: Fit, name: str) -> Encoded:
    study = fit.study
    if name in study.names:
        return Encoded(study.covariate(name), study.values(name), True)
    if name == study.roles.treatment:
        levels = (str(study.roles.control), str(study.roles.treated))
        return Encoded(Covariate(name, "category", levels), study.t.astype(float), True)
    column = Column(column_named(fit.table, name), study.positions)
    return Encoded(*encode_covariate(column), False)


def column_source(fit: Fit, column: Encoded) -> str | None:
    """`OUTCOME` or `ESTIMATED_EFFECTS` if the column is, or gives away, one of them."""
    values, y, name = column.values, fit.study.y, column.covariate.name
    if name == fit.study.roles.outcome:
        return OUTCOME
    if name == fit.study.roles.treatment:
        return None
    if column.is_matched_on:
        # An honest covariate may predict the outcome or the effect well: only a copy counts.
        return OUTCOME if _is_copy(values, y, column.covariate.kind == "category") else None
    ours, distinct = values[fit.focal], np.unique(values[fit.focal])
    is_category = column.covariate.kind == "category"
    masks = [np.isnan(ours)]
    if is_category or len(distinct) <= _MANY_VALUES:
        masks += [ours == value for value in distinct]
    for source, target in _targets(fit):
        if any(_is_range_of(mask, target) for mask in masks):
            return source
        if not is_category and _rank_correlation(ours, target) ** 2 >= _NEAR_COPY:
            return source
    return OUTCOME if not is_category and _completes_outcome(fit, values) else None


def selection_source(fit: Fit, chosen: np.ndarray, declared: list[Encoded]) -> str | None:
    """What a mask over the focal units is a range of, unless the declared columns explain it."""
    inside = np.ones(len(chosen), bool)
    for column in declared:
        values = column.values[fit.focal]
        seen = values[chosen & ~np.isnan(values)]
        within = np.isin(values, seen)
        if column.covariate.kind != "category" and len(seen):
            within = (seen.min() <= values) & (values <= seen.max())
        inside &= within | (np.isnan(values) & np.isnan(values[chosen]).any())
    if (inside == chosen).all():
        return None
    for source, target in _targets(fit):
        if _is_range_of(chosen, target) or _is_range_of(chosen[inside], target[inside]):
            return source
    return None


def _targets(fit: Fit) -> list[tuple[str, np.ndarray]]:
    units, y = fit.units, fit.study.y[fit.focal]
    own_effect = np.where(fit.study.t[fit.focal], y - units["f0"], units["f1"] - y)
    effects = (units["cate"].to_numpy(), units["cate_raw"].to_numpy(), own_effect)
    return [(OUTCOME, y), *((ESTIMATED_EFFECTS, effect) for effect in effects)]


def _is_range_of(mask: np.ndarray, target: np.ndarray) -> bool:
    """Whether the mask, or the rest, is all the units in one range of `target`, beyond chance."""
    for side in (mask, ~mask) if 0 < mask.sum() < len(mask) else ():
        low, high = target[side].min(), target[side].max()
        # A "top 50" may split the units tied at its edge, so a split tie is not counted.
        split = [end for end in (low, high) if (target[~side] == end).any()]
        counted = ~np.isin(target, split)
        intruders = counted & ~side & (low <= target) & (target <= high)
        arrangements = comb(counted.sum(), (counted & side).sum())
        if not intruders.any() and 0 < counted.sum() < _BY_CHANCE * arrangements:
            return True
    return False


def _is_copy(values: np.ndarray, y: np.ndarray, is_category: bool) -> bool:
    """A monotone function of the outcome with many values, or a flag for one of its values."""
    seen = ~np.isnan(values)
    distinct = np.unique(values[seen])
    if len(distinct) > _MANY_VALUES and not is_category:
        order = np.lexsort([values[seen], y[seen]])
        steps, tied = np.diff(values[seen][order]), np.diff(y[seen][order]) == 0
        return bool(not steps[tied].any() and ((steps >= 0).all() or (steps <= 0).all()))
    masks = (mask for mask in (~seen, *(values == value for value in distinct)) if mask.any())
    return any(np.ptp(y[mask]) == 0 and _is_range_of(mask, y) for mask in masks)


def _rank_correlation(values: np.ndarray, target: np.ndarray) -> float:
    seen = ~np.isnan(values)
    if seen.sum() < _MANY_VALUES or not (np.ptp(values[seen]) and np.ptp(target[seen])):
        return 0.0
    return float(pd.Series(values[seen]).corr(pd.Series(target[seen]), method="spearman"))


def _completes_outcome(fit: Fit, values: np.ndarray) -> bool:
    """Whether the column and the covariates add up to the outcome, as a change score does."""
    study = fit.study
    rows = ~np.isnan(values) & at_most(study.t, _MOST_ROWS_PER_ARM, 0)
    if rows.sum() < 2 * _MANY_VALUES:
        return False
    features, _ = feature_matrix(study.covariates, study.x[rows])
    both = np.column_stack([values[rows], study.y[rows]])
    if rows.sum() < features.shape[1] + _MANY_VALUES or not np.ptp(both, axis=0).all():
        return False
    features, both = ((m - m.mean(axis=0)) / m.std(axis=0) for m in (features, both))
    rest = both - features @ np.linalg.lstsq(features, both)[0]
    return bool(rest.std(axis=0).min() > 1e-8 and np.corrcoef(rest.T)[0, 1] ** 2 >= _NEAR_COPY)
