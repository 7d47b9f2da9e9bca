"""Standardised mean differences, by MatchIt's conventions, and the terms that they are for."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ahb.memo import per_fit
from ahb.study.estimand import Estimand
from ahb.study.study import Study

Kind = Literal["number", "date", "level", "missing", "score"]


@dataclass(frozen=True)
class Term:
    name: str
    covariate: str | None  # None for a score
    kind: Kind
    values: np.ndarray  # NaN where a number or date is missing


class ListedTerm(NamedTuple):
    """A covariate's term without its values: a category of many levels would be large."""

    name: str
    covariate: str
    kind: Kind
    level: int = 0  # its code, if that is its kind


@per_fit
def listed_terms(study: Study) -> tuple[ListedTerm, ...]:
    terms = []
    for name in study.roles.covariates:
        covariate, values = study.covariate(name), study.values(name)
        missing = np.isnan(values)
        if covariate.kind == "category":
            codes = np.flatnonzero(np.bincount(values[~missing].astype(int))).tolist()
            # Of two levels, the first only mirrors the second.
            for code in codes[1:] if len(codes) == 2 and not missing.any() else codes:
                terms.append(ListedTerm(f"{name}: {covariate.levels[code]}", name, "level", code))
        elif not missing.all():
            terms.append(ListedTerm(name, name, covariate.kind))
        if missing.any():
            terms.append(ListedTerm(f"{name}: missing", name, "missing"))
    return tuple(terms)


def covariate_terms(study: Study) -> Iterator[Term]:
    """The `listed_terms` with their values, one at a time."""
    for name, covariate, kind, level in listed_terms(study):
        values = study.values(covariate)
        if kind in ("level", "missing"):
            values = values == level if kind == "level" else np.isnan(values)
        yield Term(name, covariate, kind, np.ascontiguousarray(values, float))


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
        unbiased = bool(((values.min() < values) & (values < values.max())).any())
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
    gaps = values - values[shares.argmax()]  # so equal values have a variance of exactly 0
    return float(shares @ (gaps - shares @ gaps) ** 2 / correction)


def absolute_smds(study: Study, weights: np.ndarray) -> np.ndarray:
    """Of each of the `listed_terms`; 0 where it is not defined."""
    treated, control = (_means(study, weights * arm) for arm in (study.t, ~study.t))
    gaps, spreads = np.nan_to_num(np.abs(treated - control)), _spreads(study)
    return np.divide(gaps, spreads, np.zeros(len(gaps)), where=spreads > 0)


def worst_smd(study: Study, weights: np.ndarray) -> tuple[float, ListedTerm | None]:
    """The largest absolute SMD among the covariates, and its term."""
    if not (smds := absolute_smds(study, weights)).any():
        return 0.0, None
    return float(smds.max()), listed_terms(study)[smds.argmax()]


@per_fit
def _spreads(study: Study) -> np.ndarray:
    spreads = []
    for term in covariate_terms(study):
        seen = ~np.isnan(term.values)
        values, weights = term.values[seen], study.sample_weights[seen]
        spreads.append(smd_denominator(values, study.t[seen], study.estimand, weights))
    return np.array(spreads)


def _means(study: Study, weights: np.ndarray) -> np.ndarray:
    """Each term's, over its observed values; NaN where none has a weight."""
    rows, terms = np.flatnonzero(weights), listed_terms(study)
    x, weights = study.x[rows], weights[rows]
    gaps = np.isnan(x)
    x[gaps] = 0
    sums, seen, missing = (np.einsum("i,ij->j", weights, each) for each in (x, ~gaps, gaps))
    places = {name: k for k, name in enumerate(study.names)}
    levels = {
        k: np.bincount(x[:, k].astype(int), weights * ~gaps[:, k], len(covariate.levels))
        for k, covariate in enumerate(study.covariates)
        if covariate.kind == "category"
    }
    totals, sizes = np.zeros((2, len(terms)))
    for line, (_, covariate, kind, level) in enumerate(terms):
        k = places[covariate]
        if kind in ("level", "missing"):
            totals[line] = levels[k][level] if kind == "level" else missing[k]
            sizes[line] = seen[k] + missing[k]
        else:
            totals[line], sizes[line] = sums[k], seen[k]
    return np.divide(totals, sizes, np.full(len(terms), np.nan), where=sizes > 0)
