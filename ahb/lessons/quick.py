"""Lighter models, for a playground that answers at once: ridge and logistic regression alone."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from ahb.models.additive import fit_additive
from ahb.models.folds import FOLDS, assign_folds
from ahb.models.inputs import InputTransformer
from ahb.models.models import Predictions
from ahb.study.study import Study


def quick_predictions(study: Study, seed: int) -> Predictions:
    """Cross-fitted, for numeric covariates without missing values."""
    t, inputs, folds = (
        study.t,
        InputTransformer().fit_transform(study.x),
        assign_folds(study.t, seed),
    )
    outcomes, logit = np.empty((len(study), 2)), np.empty(len(study))
    for fold in range(FOLDS):
        new, train = folds == fold, folds != fold
        y = study.outcome.values[train]
        centre, spread = y.mean(), y.std()
        ridge = fit_additive(inputs.take(train), (y - centre) / spread, seed, t[train])
        outcomes[new] = centre + spread * ridge.predict(inputs.take(new))
        logistic = LogisticRegression(solver="newton-cholesky").fit(inputs.scaled[train], t[train])
        logit[new] = logistic.decision_function(inputs.scaled[new])
    return Predictions(outcomes[:, 0].copy(), outcomes[:, 1].copy(), logit)
