"""A ranking by predicted effect, by models that were not trained on the rows that they rank.

Plain cross-fitting would let the folds grade each other, and a chance pattern would count twice.
So each fold is ranked from the earlier folds alone (Wager, 2024), and the first only trains.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ahb.fit.fit import Fit
from ahb.heterogeneity.scores import Scores
from ahb.models.additive import AdditiveModel, fit_additive
from ahb.models.features import feature_matrix
from ahb.models.folds import FOLDS, assign_folds, at_most
from ahb.models.inputs import Inputs, make_inputs

_MOST_TO_TRAIN, _FEWEST_TO_TRAIN = 10_000, 5  # per arm


class Ranking(NamedTuple):
    """For each row, the shares of its fold's focal units that rank above it, and at or above it."""

    rows: np.ndarray  # a mask of those that are ranked
    above: np.ndarray
    with_ties: np.ndarray

    @property
    def height(self) -> np.ndarray:
        """From 0 at the bottom to 1 at the top."""
        return 1 - (self.above + self.with_ties) / 2

    def in_top(self, share: float) -> np.ndarray:
        """How much of each row is in the top share. Tied rows are in alike, as if by lot."""
        tied = np.maximum(self.with_ties - self.above, 1e-12)
        return np.clip((share - self.above) / tied, 0, 1)

    def reversed(self) -> "Ranking":
        return Ranking(self.rows, 1 - self.with_ties, 1 - self.above)


def rank_by_effect(fit: Fit, scores: Scores, report: Callable[[float], None]) -> Ranking:
    study, seed, weights = fit.study, fit.settings.seed, fit.matching.focal_weights
    folds, inputs = (
        assign_folds(study, seed),
        make_inputs(feature_matrix(study.covariates, study.x)[0])[0],
    )
    ranking = Ranking(np.zeros(len(study), bool), *np.zeros((2, len(study))))
    for fold in range(1, FOLDS):
        train, new = np.flatnonzero(folds < fold), folds == fold
        train = train[at_most(study.t[train], _MOST_TO_TRAIN, seed)]
        if (
            np.bincount(study.t[train], minlength=2).min() >= _FEWEST_TO_TRAIN
            and weights[new].any()
        ):
            model = _effect_model(inputs.take(train), scores.take(train), seed)
            # Rounded, since identical rows can come out a bit apart.
            lower = -model.predict(inputs.take(new))[:, 0].round(6)
            place = np.unique(lower, return_inverse=True)[1]
            reached = np.append(0, np.cumsum(np.bincount(place, weights[new]))) / weights[new].sum()
            ranking.rows[new] = True
            ranking.above[new], ranking.with_ties[new] = reached[place], reached[place + 1]
        report(fold / (FOLDS - 1))
    return ranking


def _effect_model(inputs: Inputs, scores: Scores, seed: int) -> AdditiveModel:
    """The R-learner (Nie and Wager, 2021), with the stack's ridge regression."""
    weights = scores.information / scores.information.mean()
    effects = scores.effects - np.average(scores.effects, weights=weights)
    effects /= np.sqrt(np.mean(weights * effects**2)) or 1.0
    return fit_additive(inputs, effects, seed, weights=weights)
