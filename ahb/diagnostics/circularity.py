"""Whether a set of units was chosen on the outcome or on estimated effects."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import comb
from scipy.stats import rankdata, zscore

from ahb.diagnostics.outcome_values import observed_values
from ahb.fit.fit import Fit
from ahb.fit.follow_up import has_censoring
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
_SAME_TIMES = 0.999  # a rank correlation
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
    if name == study.roles.duration and (follow_up := fit.outcome.follow_up):
        covariate, values = Covariate(name, "number"), follow_up.durations  # also of timedeltas
    else:
        covariate, values = encode_covariate(Column(column_named(fit.table, name), study.positions))
    covariate = covariate.described(study.roles.label(name), values)
    if name == fit.outcome.name and not fit.outcome.binary:
        covariate = replace(covariate, amounts=fit.amounts)
    return Encoded(covariate, values, False)


def outcome_columns(fit: Fit) -> tuple[str, ...]:
    """The outcome's own, and those that say when follow-up ended."""
    roles = fit.study.roles
    return roles.outcome, *(name for name in roles.time_columns if name != roles.start_date)


def column_source(fit: Fit, column: Encoded) -> str | None:
    """`OUTCOME` or `ESTIMATED_EFFECTS` if the column is, or gives away, one of them."""
    covariate, values, roles = column.covariate, column.values, fit.study.roles
    if covariate.name in outcome_columns(fit):
        return OUTCOME
    if covariate.name in (roles.treatment, roles.start_date):
        return None
    if column.is_matched_on:
        return OUTCOME if any(_is_copy(fit, column, y) for y in _outcomes(fit)) else None
    # Nothing vouches for any other column, so none passes as an honest predictor.
    # Ranks are compared, since a few outliers can make any two columns correlate.
    for source, target in _targets(fit):
        known = ~np.isnan(target)
        ours, target = rankdata(values[fit.focal][known], nan_policy="omit"), target[known]
        marks_range = any(_is_range_of(mask, target) for mask in _masks(covariate, ours))
        if marks_range or copies_outcome(covariate, ours, known[known], rankdata(target)):
            return source
    if covariate.kind != "category" and any(_completes(fit, column, y) for y in _outcomes(fit)):
        return OUTCOME
    return OUTCOME if _tells_exit(fit, column) else None


def _outcomes(fit: Fit) -> list[np.ndarray]:
    """Each thing that can be known of the rows' outcomes. NaN for a row that does not have it."""
    outcomes = [observed_values(fit.outcome)]
    if follow_up := fit.outcome.follow_up:
        # Where a study closes on one day, the others' durations follow from their entry alone.
        timed = follow_up.events | (follow_up.events.sum() < 2 * _MANY_VALUES)
        outcomes += [1.0 * follow_up.events, np.where(timed, follow_up.durations, np.nan)]
    return outcomes


def _is_copy(fit: Fit, column: Encoded, y: np.ndarray) -> bool:
    """An honest covariate may predict the outcome or the effect well: only a copy counts."""
    known = ~np.isnan(y)
    covariate, values, y = column.covariate, column.values[known], y[known]
    flags = (mask for mask in _masks(covariate, values) if mask.any() and not np.ptp(y[mask]))
    is_copy = copies_outcome(covariate, values, fit.study.t[known], y)
    return is_copy or any(_is_range_of(mask, y) for mask in flags)


def _tells_exit(fit: Fit, column: Encoded) -> bool:
    """Whether it marks the censored rows, or follows an end of follow-up more than the start."""
    if (follow_up := fit.outcome.follow_up) is None:
        return False
    masks = _masks(column.covariate, column.values) if has_censoring(fit) else []
    if any(np.array_equal(mask, follow_up.censored) for mask in masks):
        return True

    def correlation(name: str | None) -> float:
        if name is None or (other := encode_column(fit, name)).covariate.kind == "category":
            return 0.0
        both = np.array([column.values, other.values])
        both = both[:, ~np.isnan(both).any(axis=0)]
        if both.shape[1] < _MANY_VALUES or not np.ptp(both, 1).all():
            return 0.0
        return abs(np.corrcoef(rankdata(both, axis=1))[0, 1])

    closest = max(map(correlation, outcome_columns(fit)[1:]))
    return closest > max(_SAME_TIMES, correlation(fit.study.roles.start_date))


def _completes(fit: Fit, column: Encoded, y: np.ndarray) -> bool:
    """Whether it copies the part of `y` that the covariates and the start leave.

    So does a change from an earlier value, and so does the date of the event.
    """
    study = fit.study
    rows = ~np.isnan(column.values + y) & at_most(study.t, _MOST_ROWS_PER_ARM, 0)
    if rows.sum() < _MANY_VALUES:
        return False
    covariates, x = study.covariates, study.x
    if (start := study.roles.start_date) is not None and start not in study.names:
        first = encode_column(fit, start)
        covariates, x = (*covariates, first.covariate), np.column_stack([x, first.values])
    features, _ = feature_matrix(covariates, x[rows])
    both = np.column_stack([column.values[rows], y[rows]])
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
        known = ~np.isnan(target)
        if any(_is_range_of(chosen[rows], target[rows]) for rows in (known, known & inside)):
            return source
    return None


def _targets(fit: Fit) -> list[tuple[str, np.ndarray]]:
    units, y = fit.units, fit.outcome.values[fit.focal]
    own_effect = np.where(fit.study.t[fit.focal], y - units["f0"], units["f1"] - y)
    effects = (*units.filter(["cate", "cate_raw", "difference"]).to_numpy().T, own_effect)
    outcomes = [each[fit.focal] for each in _outcomes(fit)] + [y] * has_censoring(fit)
    return [
        *((OUTCOME, each) for each in outcomes),
        *((ESTIMATED_EFFECTS, effect) for effect in effects),
    ]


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
