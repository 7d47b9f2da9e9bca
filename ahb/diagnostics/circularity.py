"""Whether a set of units was chosen on the outcome or on estimated effects."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import comb
from scipy.stats import rankdata, zscore

from ahb.fit.fit import Fit
from ahb.models.features import feature_matrix
from ahb.models.folds import at_most
from ahb.study.leaks import copies_outcome
from ahb.tables.columns import Column
from ahb.tables.covariate import Covariate, encode_covariate
from ahb.tables.names import column_named

OUTCOME = "the outcome"
ESTIMATED_EFFECTS = "estimated effects"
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
        return Encoded(*study.treatment_column(fit.table), True)
    column = Column(column_named(fit.table, name), study.positions)
    covariate, values = encode_covariate(column)
    covariate = covariate.described(study.roles.label(name), values)
    if name == fit.outcome.name and not fit.outcome.binary:
        covariate = replace(covariate, amounts=fit.amounts)
    return Encoded(covariate, values, False)


def column_source(fit: Fit, column: Encoded) -> str | None:
    """`OUTCOME` or `ESTIMATED_EFFECTS` if the column is, or gives away, one of them."""
    covariate, values, y = column.covariate, column.values, fit.outcome.values
    if covariate.name == fit.outcome.name:
        return OUTCOME
    if covariate.name == fit.study.roles.treatment:
        return None
    if column.is_matched_on:
        # An honest covariate may predict the outcome or the effect well: only a copy counts.
        flags = (mask for mask in _masks(covariate, values) if mask.any() and not np.ptp(y[mask]))
        is_copy = copies_outcome(covariate, values, fit.study.t, y)
        return OUTCOME if is_copy or any(_is_range_of(mask, y) for mask in flags) else None
    # Nothing vouches for any other column, so none passes as an honest predictor.
    # Ranks are compared, since a few outliers can make any two columns correlate.
    ours, one_arm = rankdata(values[fit.focal], nan_policy="omit"), np.ones(len(fit.focal), bool)
    masks = _masks(covariate, ours)
    for source, target in _targets(fit):
        marks_range = any(_is_range_of(mask, target) for mask in masks)
        if marks_range or copies_outcome(covariate, ours, one_arm, rankdata(target)):
            return source
    return OUTCOME if covariate.kind != "category" and _completes_outcome(fit, column) else None


def _completes_outcome(fit: Fit, column: Encoded) -> bool:
    """Whether it copies the part of the outcome that the covariates leave, as a change does."""
    rows = ~np.isnan(column.values) & at_most(fit.study.t, _MOST_ROWS_PER_ARM, 0)
    features, _ = feature_matrix(fit.study.covariates, fit.study.x[rows])
    both = np.column_stack([column.values[rows], fit.outcome.values[rows]])
    if len(both) < _MANY_VALUES + max(features.shape[1], _MANY_VALUES) or not np.ptp(both, 0).all():
        return False
    features, both = zscore(features), zscore(both)
    rest = (both - features @ np.linalg.lstsq(features, both)[0]).T
    one_arm = np.ones(len(both), bool)
    return rest.std(1).min() > 1e-8 and copies_outcome(column.covariate, rest[0], one_arm, rest[1])


def _masks(covariate: Covariate, values: np.ndarray) -> list[np.ndarray]:
    """The rows without a value, and those with each of a few values."""
    distinct = np.unique(values[~np.isnan(values)])
    few = covariate.kind == "category" or len(distinct) <= _MANY_VALUES
    return [np.isnan(values), *(values == value for value in (distinct if few else ()))]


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
    units, y = fit.units, fit.outcome.values[fit.focal]
    own_effect = np.where(fit.study.t[fit.focal], y - units["f0"], units["f1"] - y)
    effects = (*units.filter(["cate", "cate_raw", "difference"]).to_numpy().T, own_effect)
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
