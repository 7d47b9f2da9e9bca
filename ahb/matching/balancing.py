"""What the tilt balances: the covariates, and with less priority the predictions and curves."""

import numpy as np
from scipy.special import expit

from ahb.matching.closest import ClosestMatching
from ahb.matching.interactions import confounder_terms
from ahb.matching.matching import Matching, effective_size
from ahb.matching.sampling import log_excess, sampling_term
from ahb.matching.tilt import Balancing
from ahb.models.features import feature_matrix
from ahb.models.models import Predictions
from ahb.study.study import Study

# Once the covariates balance, what is left of a cross-fitted prediction is largely its fold's
# noise. That mirrors the outcomes of like rows, so balancing it in full biases the estimate.
_OUTCOME_PRIORITY = 0.2
_LOGIT_PRIORITY = 0.6
# Interactions yield to the covariates themselves, the more so where matches are few.
_TERMS_PRIORITY = 0.7
_MATCHES_FOR_TERMS = 100


def balancing(study: Study, predictions: Predictions) -> Balancing:
    features, _ = feature_matrix(study.covariates, study.x)
    errors = study.t - expit(predictions.logit), predictions.residuals(study.t, study.outcome)
    excess = None if study.outcome.sampling is None else log_excess(study, features)

    def z(matching: Matching, arm: bool) -> np.ndarray:
        unseen, size = (
            predictions.under(not arm),
            effective_size(matching.match_weights[study.t != arm]),
        )
        terms = confounder_terms(features, unseen, predictions.logit, errors)
        columns = np.array([*features.T, unseen, predictions.logit, *terms]).T
        share = _TERMS_PRIORITY * min(1, size / _MATCHES_FOR_TERMS)
        counts = [features.shape[1], 1, 1, len(terms)]
        priority = np.repeat([1, _OUTCOME_PRIORITY, _LOGIT_PRIORITY, share], counts)
        focal = matching.is_focal & (study.t == arm)
        target, overall = columns[focal], columns.std(axis=0)
        centre = np.average(target, axis=0, weights=study.sample_weights[focal])
        spread = np.where(target.std(axis=0) > 1e-6 * overall, target.std(axis=0), overall)
        varies = overall > 1e-12 * np.maximum(columns.max(axis=0), -columns.min(axis=0))
        columns = columns[:, varies]  # a copy, changed in place since it can be very large
        columns -= centre[varies]
        columns *= priority[varies] / spread[varies]
        if excess is None or not isinstance(matching, ClosestMatching):
            return columns
        # Not standardised, so that it fades where the covariates explain the weights.
        return np.column_stack([columns, sampling_term(matching, arm, excess)])

    return z
