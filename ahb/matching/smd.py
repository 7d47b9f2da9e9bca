"""Standardised mean differences, by MatchIt's conventions, and the terms that they are for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ahb.study.estimand import Estimand
from ahb.study.study import Study


@dataclass(frozen=True)
class Term:
    name: str
    covariate: str | None  # None for a score
    kind: Literal["number", "date", "level", "missing", "score"]
    values: np.ndarray  # NaN where a number or date is missing


def covariate_terms(study: Study) -> Iterator[Term]:
    """One term at a time: a category of many levels would be large as a matrix."""
    for name in study.roles.covariates:
        covariate, values = study.covariate(name), study.values(name)
        missing = np.isnan(values)
        if covariate.kind == "category":
            codes = np.unique(values[~missing]).astype(int)
            # Of two levels, the first only mirrors the second.
            for code in codes[1:] if len(codes) == 2 and not missing.any() else codes:
                label = f"{name}: {covariate.levels[code]}"
                yield Term(label, name, "level", (values == code).astype(float))
        elif not missing.all():
            yield Term(name, name, covariate.kind, values)
        if missing.any():
            yield Term(f"{name}: missing", name, "missing", missing.astype(float))


def smd_denominator(
    values: np.ndarray, t: np.ndarray, estimand: Estimand, sample_weights: np.ndarray
) -> float:
    """The unmatched focal arm's SD, or the pooled SD for the ATE or where that is 0.

    Two values have the variance p(1 - p), times the square of their distance. Where an arm has
    one row, or neither arm varies, the SD of all values stands in.
    """
    if not np.ptp(values):
        return 0.0
    if min(t.sum(), (~t).sum()) > 1:
        unbiased = not np.isin(values, (values.min(), values.max())).all()
        variances = [weighted_variance(values[a], sample_weights[a], unbiased) for a in (~t, t)]
        focal = np.mean([variances[arm] for arm in estimand.focal_arms])
        if variance := focal or np.mean(variances):
            return float(np.sqrt(variance))
    return float(np.sqrt(weighted_variance(values, sample_weights)))


def weighted_variance(values: np.ndarray, weights: np.ndarray, unbiased: bool = True) -> float:
    """With equal weights, `unbiased` divides by n - 1. It is then NaN for a single row."""
    shares = weights / weights.sum()
    if (correction := 1 - unbiased * (shares @ shares)) <= 0:
        return np.nan
    varies = np.ptp(values[shares > 0])
    return float(shares @ (values - shares @ values) ** 2 / correction) if varies else 0.0


def absolute_smds(
    study: Study, weightings: Sequence[np.ndarray]
) -> Iterator[tuple[Term, list[float]]]:
    """Each covariate term's, under each weighting; 0 where it is not defined."""
    for term in covariate_terms(study):
        observed = ~np.isnan(term.values)
        values, t = term.values[observed], study.t[observed]
        spread, smds = (
            smd_denominator(values, t, study.estimand, study.sample_weights[observed]),
            [],
        )
        for kept in (weights[observed] for weights in weightings):
            if spread and kept[t].any() and kept[~t].any():
                treated, control = (np.average(values[arm], weights=kept[arm]) for arm in (t, ~t))
                smds.append(float(abs(treated - control) / spread))
            else:
                smds.append(0.0)
        yield term, smds


def worst_smd(study: Study, weights: np.ndarray) -> tuple[float, Term | None]:
    """The largest absolute SMD among the covariates, and its term."""
    found = ((smd, term) for term, [smd] in absolute_smds(study, [weights]) if smd)
    return max(found, key=lambda each: each[0], default=(0.0, None))
