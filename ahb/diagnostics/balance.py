"""Balance before matching, in boxes and under the headline's weights, by MatchIt's conventions."""

import numpy as np
import pandas as pd

from ahb.diagnostics.terms import covariate_terms, fit_terms
from ahb.fit.fit import Fit
from ahb.matching.standardise import standard_deviations
from ahb.study.estimand import Estimand
from ahb.study.study import Study

STAGES = ("before", "boxes", "after")
STATISTICS = ("smd", "variance_ratio", "ks", "mean_treated", "mean_control")


def stage_weights(fit: Fit) -> dict[str, np.ndarray]:
    """Without the correction (`adjust=False`), "after" is the same as "boxes"."""
    weights = (np.ones(len(fit.study)), fit.in_boxes.weights, fit.weights)
    return dict(zip(STAGES, weights, strict=True))


def balance(fit: Fit) -> pd.DataFrame:
    """One row per term: its `covariate`, its `kind`, and each statistic at each stage."""
    weights, rows = list(stage_weights(fit).values()), {}
    columns = [f"{statistic}_{stage}" for statistic in STATISTICS for stage in STAGES]
    for term in fit_terms(fit):
        numbers = balance_statistics(term.values, fit.study.t, weights, fit.study.estimand)
        rows[term.name] = [term.covariate, term.kind, *numbers.ravel()]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["covariate", "kind", *columns])
    return table.rename_axis("term")


def balance_statistics(
    values: np.ndarray, t: np.ndarray, weightings: list[np.ndarray], estimand: Estimand
) -> np.ndarray:
    """`STATISTICS` by weightings, over the observed values. NaN where one is not defined."""
    observed = ~np.isnan(values)
    values, t = values[observed], t[observed]
    out = np.full((len(STATISTICS), len(weightings)), np.nan)
    if t.all() or not t.any():
        return out
    spread = smd_denominator(values, t, estimand)
    distinct, codes = np.unique(values, return_inverse=True)
    for stage, weights in enumerate(weightings):
        treated, control = weights[observed] * t, weights[observed] * ~t
        if not (treated.any() and control.any()):
            continue
        treated, control = treated / treated.sum(), control / control.sum()
        means = treated @ values, control @ values
        ratio = np.nan
        if len(distinct) > 2 and (below := _variance(values, control)) > 0:
            ratio = _variance(values, treated) / below
        gap = np.abs(np.cumsum(np.bincount(codes, treated - control))).max()
        out[:, stage] = (means[0] - means[1]) / spread if spread else 0.0, ratio, gap, *means
    return out


def smd_denominator(values: np.ndarray, t: np.ndarray, estimand: Estimand) -> float:
    """Where an arm has one value, or neither arm varies, the SD of all values stands in."""
    if not np.ptp(values):
        return 0.0
    if min(t.sum(), (~t).sum()) > 1:
        spread = float(standard_deviations(values[:, None], t, estimand)[0])
        if spread > 0:
            return spread
    return float(values.std(ddof=1))


def worst_smd(study: Study, weights: np.ndarray) -> tuple[float, str | None]:
    """The largest absolute SMD among the covariates, and its term."""
    worst, name = 0.0, None
    for term in covariate_terms(study):
        observed = ~np.isnan(term.values)
        values, t, kept = term.values[observed], study.t[observed], weights[observed]
        if (
            kept[t].any()
            and kept[~t].any()
            and (spread := smd_denominator(values, t, study.estimand))
        ):
            treated, control = (np.average(values[arm], weights=kept[arm]) for arm in (t, ~t))
            if (gap := float(abs(treated - control) / spread)) > worst:
                worst, name = gap, term.name
    return worst, name


def _variance(values: np.ndarray, shares: np.ndarray) -> float:
    used = values[shares > 0]
    correction = 1 - shares @ shares
    if correction <= 0:
        return np.nan
    return float(shares @ (values - shares @ values) ** 2 / correction) if np.ptp(used) else 0.0
