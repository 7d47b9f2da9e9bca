"""Which whole-number covariates are the codes of a category, such as hospitals 101, 102, ..."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from ahb.fit.confounding import Sample, omitted_bias, residuals, sample_of, tamed
from ahb.models.basis import hinges
from ahb.study.clusters import assigned_by
from ahb.study.sharing import NONE_SHARED, Sharing, sharing
from ahb.study.study import Study
from ahb.tables.covariate import Covariate
from ahb.tables.limits import MAX_LEVELS

_FEWEST_LEVELS = 8  # the models' splines can follow fewer, in any order
_FEWEST_ROWS_PER_LEVEL = 3
_MOST_PIECES = 5
_PLAIN, _LIKELY = 1e-4, 0.01  # p-values
_BEYOND_CHANCE = 2.0  # a z
_ROUGH = 0.15
_LARGE_SHARE = 0.05  # of the outcome's unexplained variance
_MATERIAL = 0.5  # standard errors
_MOST_TESTED = 50


def coded_covariates(study: Study, skip: Collection[str]) -> list[str]:
    """Those whose levels confound beyond any smooth trend."""
    names = [name for name in study.names if name not in skip and _may_be_codes(study, name)]
    if not names:
        return []
    sample = sample_of(study)
    tested = sorted(names, key=lambda name: -_raw_sharing(study, sample, name))[:_MOST_TESTED]
    return sorted(name for name in tested if _acts_as_codes(study, sample, name))


def as_categories(study: Study, names: Collection[str]) -> Study:
    """Levels are in the numbers' order, so the rows stay sorted."""
    if not names:
        return study
    covariates, x = list(study.covariates), study.x.copy()
    for k in map(study.names.index, names):
        codes, levels = pd.factorize(x[:, k], sort=True)
        covariates[k] = Covariate(covariates[k].name, "category", tuple(map(int, levels)))
        x[:, k] = np.where(codes < 0, np.nan, codes)
    return replace(study, covariates=tuple(covariates), x=x)


def _may_be_codes(study: Study, name: str) -> bool:
    values = study.values(name)
    values = values[~np.isnan(values)]
    if study.covariate(name).kind != "number" or (values != np.rint(values)).any():
        return False
    most = min(MAX_LEVELS, len(values) / _FEWEST_ROWS_PER_LEVEL)
    return _FEWEST_LEVELS <= len(pd.unique(values)) <= most


def _raw_sharing(study: Study, sample: Sample, name: str) -> float:
    levels = pd.factorize(study.values(name)[sample.rows])[0] + 1
    return sharing(sample.y, levels).correlation + sharing(sample.t, levels).correlation


def _acts_as_codes(study: Study, sample: Sample, name: str) -> bool:
    values = study.values(name)[sample.rows]
    seen = ~np.isnan(values)
    distinct, levels = np.unique(values[seen], return_inverse=True)
    t, y, others = sample.t[seen], sample.y[seen], sample.others(name, seen)
    if (np.bincount(levels) >= _FEWEST_ROWS_PER_LEVEL).sum() < _FEWEST_LEVELS:
        return False
    if assigned_by(levels, t):
        return False  # as a category, it would leave nobody to match
    # A cluster's rows share its luck, so each counts once in a level.
    units = np.arange(len(t)) if name == study.roles.cluster else sample.clusters[seen]
    cells = pd.factorize(units * len(distinct) + levels)[0]
    sizes = np.bincount(cells)
    cell_levels = np.rint(np.bincount(cells, levels) / sizes).astype(int)

    def by_level(rest: np.ndarray, fitted: int = 1) -> Sharing:
        return sharing(tamed(np.bincount(cells, rest) / sizes), cell_levels, fitted)

    def beyond_trend(column: np.ndarray, given: np.ndarray) -> tuple[Sharing, np.ndarray]:
        rest = residuals(column, given)
        if by_level(rest).roughness < _ROUGH:
            return NONE_SHARED, np.empty((len(rest), 0))
        trend = _trend(values[seen], levels, rest)
        return by_level(residuals(column, np.hstack([given, trend])), 1 + trend.shape[1]), trend

    outcome, outcome_trend = beyond_trend(y, np.column_stack([others, t]))
    # Levels that matter this much would bias it even by a link to the arm too weak to see.
    if outcome.p_value < _PLAIN and outcome.correlation >= _LARGE_SHARE:
        return True
    arm, arm_trend = beyond_trend(t, others)
    if min(outcome.p_value, arm.p_value) >= _PLAIN and max(outcome.p_value, arm.p_value) >= _LIKELY:
        return False
    indicators = 1.0 * np.equal.outer(levels, range(1, len(distinct)))
    bias = omitted_bias(t, y, indicators, np.hstack([others, outcome_trend, arm_trend]), units)
    if bias is None or min(bias.z_outcome, bias.z_treatment) < _BEYOND_CHANCE:
        return False
    return abs(bias.size) > _MATERIAL * bias.se * np.sqrt(len(sample.t) / len(study))


def _trend(values: np.ndarray, levels: np.ndarray, target: np.ndarray) -> np.ndarray:
    """What a quantity may do: curve, and step once, as at 0 or at the age of retirement."""
    sizes, line = np.bincount(levels), tamed(values)
    curve = np.column_stack([line, line**2, *hinges(line, min(_MOST_PIECES, len(sizes) // 4))])
    root, first = np.sqrt(sizes)[:, None], np.unique(levels, return_index=True)[1]
    steps = residuals(np.tri(len(sizes)) * root, np.hstack([root, curve[first] * root]))
    fits = (np.bincount(levels, target) / root[:, 0] @ steps) ** 2 / ((steps**2).sum(axis=0) + 1e-6)
    return np.column_stack([curve, levels >= fits.argmax()])
