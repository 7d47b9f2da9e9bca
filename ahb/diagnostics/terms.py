"""The columns on which balance is judged: covariates, levels, missingness and the scores."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ahb.fit.fit import Fit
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
