"""Matching within boxes, and balancing it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ahb.boxes.box_set import BoxSet
from ahb.matching.interactions import confounder_terms
from ahb.matching.matching import Matching, effective_size
from ahb.matching.tilt import tilted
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


@dataclass(frozen=True, eq=False)
class BoxMatching(Matching):
    """w(i, j) is `tilt[j]` over the number of matches in i's box, for each of those matches."""

    boxes: BoxSet
    tilt: np.ndarray

    @classmethod
    def of(cls, t: np.ndarray, boxes: BoxSet, weights: np.ndarray | None = None) -> Self:
        """Each box shares a weight of 1 equally. A stored run brings the `weights` that gives."""
        is_focal = np.isin(np.arange(len(t)), boxes.found.rows)
        if weights is None:
            by_arm = (
                boxes.take(t[boxes.rows] == arm).shared_among(t != arm) for arm in (True, False)
            )
            match_weights = np.add(*by_arm)
        else:
            match_weights = weights - is_focal
        return cls(t, is_focal, match_weights, boxes, np.ones(len(t)))

    def reweighted(self, match_weights: np.ndarray) -> Self:
        before = self.match_weights
        change = np.divide(match_weights, before, out=np.zeros(len(before)), where=before > 0)
        return replace(self, match_weights=match_weights, tilt=self.tilt * change)

    def matches(self, row: int) -> pd.Series:
        members = self.boxes.members(row)
        matches = members[self.t[members] != self.t[row]]
        return pd.Series(self.tilt[matches] / len(matches), matches)

    def matched_sums(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        t, tilted = self.t, self.tilt * values
        n1, sum1, n0, sum0 = self.boxes.of(rows).sums(t, t * tilted, ~t, ~t * tilted)
        return np.where(t[rows], sum0 / n0, sum1 / n1)


def balanced(matching: BoxMatching, study: Study, predictions: Predictions) -> BoxMatching:
    """The matches' weights, tilted until their means come close to the focal units'."""
    features, _ = feature_matrix(study.covariates, study.x)
    t, match_weights = study.t, np.zeros(len(study))
    for arm in (True, False):
        if (focal := matching.is_focal & (t == arm)).any():
            weights, unseen = matching.match_weights * (t != arm), predictions.under(not arm)
            terms = confounder_terms(features, unseen, predictions.logit)
            share = _TERMS_PRIORITY * min(1, effective_size(weights) / _MATCHES_FOR_TERMS)
            columns = np.column_stack([features, unseen, predictions.logit, terms])
            counts = [features.shape[1], 1, 1, terms.shape[1]]
            priority = np.repeat([1, _OUTCOME_PRIORITY, _LOGIT_PRIORITY, share], counts)
            match_weights += tilted(columns, priority, focal, weights)
    return matching.reweighted(match_weights)
