"""Which covariates the effect varies with. No outcome chooses the contrasts, so all rows count."""

from typing import NamedTuple

import numpy as np
from scipy.stats import false_discovery_control, norm, rankdata

from ahb.fit.fit import Fit
from ahb.heterogeneity.records import LEVEL, Modifier
from ahb.heterogeneity.scores import Scores
from ahb.study.study import Study

_STEPS = 5  # at the sixths
_FEWEST_ROWS = 10  # of each arm, on each side of a step or a level
_MOST_LEVELS, _MOST_GIVEN = 40, 5
_STEADY = 0.8  # of the largest z


class _Contrasts(NamedTuple):
    columns: np.ndarray  # rows by contrasts
    shares: np.ndarray  # they add up to 1
    is_ordered: bool  # the first column rises with the covariate


def find_modifiers(fit: Fit, scores: Scores) -> list[Modifier]:
    """First those beyond chance, by how far the effect moves with them, and then the others.

    Benjamini and Hochberg's method allows for the number of covariates.
    """
    study, count = fit.study, len(fit.study.names)
    own = [_p_value(scores, _contrasts(study, k)) for k in range(count)]
    found = list(map(_unclear, study.names, false_discovery_control(own).tolist()))
    clear = [k for k in range(count) if found[k]["p_value"] < LEVEL]
    for k in clear:
        found[k]["spread"], found[k]["trend"] = _shape(fit, scores, _contrasts(study, k))
    order = sorted(range(count), key=lambda k: (-(found[k]["spread"] or 0), own[k]))
    given: list[np.ndarray] = []
    for k in order[: len(clear)]:
        contrasts = _contrasts(study, k)
        again = _p_value(scores, contrasts, np.hstack(given)) * len(clear) if given else 0.0
        found[k]["p_beyond"] = beyond = max(found[k]["p_value"], min(again, 1.0))
        if beyond >= LEVEL:
            # A stand-in can show among the quiet rows alone, and not in the effects on its plot.
            z = scores.slopes(contrasts.columns).z
            even = scores.evenly().slopes(contrasts.columns).z * np.sign(z)
            p_value = max(found[k]["p_value"], float(norm.sf(even[np.abs(z).argmax()])))
            found[k] = (
                found[k] | {"p_value": p_value}
                if p_value < LEVEL
                else _unclear(study.names[k], p_value)
            )
        given += [contrasts.columns] * (beyond < LEVEL and len(given) < _MOST_GIVEN)
    return sorted((found[k] for k in order), key=lambda each: max(each["p_value"], LEVEL))


def _unclear(name: str, p_value: float) -> Modifier:
    return Modifier(covariate=name, p_value=p_value, spread=None, trend=0, p_beyond=None)


def simes(p_values: np.ndarray, shares: np.ndarray) -> float:
    """One p-value for several tests, each with its share of the false alarms (Simes, 1986)."""
    order = np.argsort(p_values)
    return float((p_values[order] / np.cumsum(shares[order])).min(initial=1))


def _p_value(scores: Scores, contrasts: _Contrasts, given: np.ndarray | None = None) -> float:
    return simes(2 * norm.sf(np.abs(scores.slopes(contrasts.columns, given).z)), contrasts.shares)


def _shape(fit: Fit, scores: Scores, contrasts: _Contrasts) -> tuple[float, int]:
    """The effect's standard deviation along the clearest contrast, and a steady trend's sign."""
    z, slopes = scores.slopes(contrasts.columns).z, scores.evenly().slopes(contrasts.columns)
    columns, weights = contrasts.columns[fit.focal], fit.study.sample_weights[fit.focal]
    means = np.average(columns, axis=0, weights=weights)
    variances = slopes.estimate**2 * np.average((columns - means) ** 2, axis=0, weights=weights)
    is_steady = contrasts.is_ordered and abs(z[0]) >= _STEADY * np.abs(z).max()
    variance = variances[0 if is_steady else np.abs(z).argmax()]
    if not contrasts.is_ordered:  # several levels may stand out, each less its noise
        beyond_noise = 1 - 1 / np.maximum(slopes.z**2, 1)
        variance = max(variance, variances @ ((1 - means) * beyond_noise))
    agrees = is_steady and slopes.estimate[0] * z[0] > 0
    return float(np.sqrt(variance)), int(np.sign(z[0])) * bool(agrees)


def _contrasts(study: Study, k: int) -> _Contrasts:
    """A number's trend, bend and steps; a category's levels; and whether a value is missing."""
    values, gaps, t = study.x[:, k], np.isnan(study.x[:, k]), study.t
    distinct, counts = np.unique(values[~gaps], return_counts=True)
    is_category, smooth, sides = study.covariates[k].kind == "category", [], []
    if is_category:
        commonest = distinct[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]
        sides = [values == level for level in commonest[: 1 if len(distinct) == 2 else None]]
    elif len(distinct) > 1:
        shares = np.arange(1, _STEPS + 1) / (_STEPS + 1)
        cuts = np.quantile(values[~gaps], shares, method="inverted_cdf")
        sides = [values > cut for cut in np.unique(np.minimum(cuts, distinct[-2]))]
        # Where almost every row has one value, its few others would carry the whole test.
        if len(distinct) > 2 and _has_both_arms(t[~gaps & (values != distinct[counts.argmax()])]):
            ranks = np.nan_to_num(rankdata(values, nan_policy="omit") / (counts.sum() + 1) - 0.5)
            smooth = [ranks, ranks**2]
    sides = [
        side for side in (*sides, gaps) if _has_both_arms(t[side]) and _has_both_arms(t[~side])
    ]
    columns = [*smooth, *sides]
    shares = np.ones(len(columns))
    shares[: bool(smooth)] = len(columns) - 1  # the trend counts as much as all the rest
    is_ordered = not is_category and bool(columns) and columns[0] is not gaps
    matrix = np.column_stack([np.empty((len(t), 0)), *columns])
    return _Contrasts(matrix, shares / (shares.sum() or 1), is_ordered)


def _has_both_arms(t: np.ndarray) -> bool:
    return bool(min(t.sum(), (~t).sum()) >= _FEWEST_ROWS)
