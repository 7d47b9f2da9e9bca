"""Balance before matching and at each step toward the headline, by MatchIt's conventions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ahb.fit.fit import Fit
from ahb.matching.smd import (
    Term,
    absolute_smds,
    covariate_terms,
    listed_terms,
    smd_denominator,
    weighted_variance,
)
from ahb.memo import per_fit, per_numbers
from ahb.study.estimand import Estimand

STAGE_LABELS = {
    "before": "Unmatched",
    "boxes": "In boxes",
    "matches": "Matches",
    "after": "Balanced",
}
STATISTICS = ("smd", "variance_ratio", "ks", "mean_treated", "mean_control")


def stage_weights(fit: Fit) -> dict[str, np.ndarray]:
    """Without the correction (`adjust=False`), "after" is the same as "boxes".

    "matches" is there only where the headline goes through the closest matches.
    """
    weights = {"before": fit.study.sample_weights, "boxes": fit.in_boxes.weights}
    if fit.closest and fit.settings.adjust:
        weights["matches"] = fit.closest.weights
    return weights | {"after": fit.weights}


def balance(fit: Fit, terms: Iterable[Term] | None = None) -> pd.DataFrame:
    """One row per term: its `covariate`, its `kind`, and each statistic at each stage.

    `terms` are some of the `fit_terms`, among which levels may have been pooled.
    """
    stages, rows = stage_weights(fit), {}
    columns = [f"{statistic}_{stage}" for statistic in STATISTICS for stage in stages]
    for term, numbers in zip(fit_terms(fit), balance_numbers(fit), strict=True):
        rows[term.name] = [term.covariate, term.kind, *numbers]
    if terms is not None:
        own, rows = rows, {}
        for term in terms:
            rows[term.name] = (
                [term.covariate, term.kind, *_numbers(fit, term)]
                if term.kind == "level"
                else own[term.name]
            )
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["covariate", "kind", *columns])
    return table.rename_axis("term")


@per_numbers
def balance_numbers(fit: Fit) -> list[list[float]]:
    """The slow part of `balance`: a line for each of the `fit_terms`."""
    return [_numbers(fit, term) for term in fit_terms(fit)]


def _numbers(fit: Fit, term: Term) -> list[float]:
    study, weights = fit.study, [*stage_weights(fit).values()]
    return balance_statistics(term.values, study.t, weights, study.estimand).ravel().tolist()


@per_numbers
def term_gaps(fit: Fit) -> pd.DataFrame:
    """A line for each of `covariate_terms`: its `covariate`, and its absolute SMD at each step."""
    gaps = {step: absolute_smds(fit.study, weights) for step, weights in fit.step_weights.items()}
    return pd.DataFrame({"covariate": [term.covariate for term in listed_terms(fit.study)]} | gaps)


@per_fit
def step_gaps(fit: Fit) -> pd.DataFrame:
    """Covariates by `Fit.steps`: the largest absolute SMD among each covariate's terms."""
    return term_gaps(fit).groupby("covariate", sort=False).max()


def balance_statistics(
    values: np.ndarray, t: np.ndarray, weightings: list[np.ndarray], estimand: Estimand
) -> np.ndarray:
    """`STATISTICS` by weightings, over the observed values. NaN where one is not defined.

    The first weighting is the unmatched one, whose spread every SMD is in.
    """
    observed = ~np.isnan(values)
    out = np.full((len(STATISTICS), len(weightings)), np.nan)
    arms = [np.flatnonzero(observed & arm) for arm in (t, ~t)]
    if not all(map(len, arms)):
        return out
    spread = smd_denominator(values[observed], t[observed], estimand, weightings[0][observed])
    distinct, codes = np.unique(values[np.concatenate(arms)], return_inverse=True)
    ours, theirs = (values[rows] for rows in arms)
    for stage, weights in enumerate(weightings):
        treated, control = (weights[rows] for rows in arms)
        if not (treated.any() and control.any()):
            continue
        treated, control = treated / treated.sum(), control / control.sum()
        means = treated @ ours, control @ theirs
        ratio = np.nan
        if len(distinct) > 2 and (below := weighted_variance(theirs, control)) > 0:
            ratio = weighted_variance(ours, treated) / below
        gap = np.abs(np.cumsum(np.bincount(codes, np.append(treated, -control)))).max()
        out[:, stage] = (means[0] - means[1]) / spread if spread else 0.0, ratio, gap, *means
    return out


def fit_terms(fit: Fit) -> Iterator[Term]:
    """Covariates, then scores, under unique names. A number or date keeps its column's name."""
    predictions = fit.predictions
    scores = {"prognostic score": predictions.f0}
    if True in fit.study.estimand.match_arms:
        scores["prognostic score if treated"] = predictions.f1
    scores["propensity logit"] = predictions.logit
    taken = set(fit.study.names)
    score_terms = (Term(name, None, "score", values) for name, values in scores.items())
    for terms in (covariate_terms(fit.study), score_terms):
        for term in terms:
            name = term.name
            while name in taken and term.kind not in ("number", "date"):
                name = f"{name} ({term.kind})"
            taken.add(name)
            yield replace(term, name=name)


def is_prognostic(term: Term) -> bool:
    """Whether its values are predicted outcomes."""
    return term.kind == "score" and term.name.startswith("prognostic")
