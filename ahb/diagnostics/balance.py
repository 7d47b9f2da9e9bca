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
    smd_denominator,
    weighted_variance,
)
from ahb.memo import per_fit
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
    """One row per term: its `covariate`, its `kind`, and each statistic at each stage."""
    stages, rows = stage_weights(fit), {}
    weights = list(stages.values())
    columns = [f"{statistic}_{stage}" for statistic in STATISTICS for stage in stages]
    for term in fit_terms(fit) if terms is None else terms:
        numbers = balance_statistics(term.values, fit.study.t, weights, fit.study.estimand)
        rows[term.name] = [term.covariate, term.kind, *numbers.ravel()]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["covariate", "kind", *columns])
    return table.rename_axis("term")


@per_fit
def term_gaps(fit: Fit) -> pd.DataFrame:
    """A line for each of `covariate_terms`: its `covariate`, and its absolute SMD at each step."""
    steps = fit.step_weights
    gaps = [(term.covariate, *smds) for term, smds in absolute_smds(fit.study, [*steps.values()])]
    return pd.DataFrame(gaps, columns=["covariate", *steps])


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
    values, t = values[observed], t[observed]
    out = np.full((len(STATISTICS), len(weightings)), np.nan)
    if t.all() or not t.any():
        return out
    spread = smd_denominator(values, t, estimand, weightings[0][observed])
    distinct, codes = np.unique(values, return_inverse=True)
    for stage, weights in enumerate(weightings):
        treated, control = weights[observed] * t, weights[observed] * ~t
        if not (treated.any() and control.any()):
            continue
        treated, control = treated / treated.sum(), control / control.sum()
        means = treated @ values, control @ values
        ratio = np.nan
        if len(distinct) > 2 and (below := weighted_variance(values, control)) > 0:
            ratio = weighted_variance(values, treated) / below
        gap = np.abs(np.cumsum(np.bincount(codes, treated - control))).max()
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
