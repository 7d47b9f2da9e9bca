"""Fitted models, and what they predict: both outcomes and the propensity."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ahb.errors import InputError
from ahb.frozen import Frozen
from ahb.models.features import Feature, feature_values
from ahb.models.inputs import Inputs
from ahb.models.single import Predictor
from ahb.models.stack import Stack
from ahb.study.cells import cell_means, cell_numbers
from ahb.study.outcome import Outcome

LARGEST_LOGIT = np.log(999)  # keeps the propensity within 0.001 and 0.999


@dataclass(frozen=True, eq=False)
class Predictions(Frozen):
    f0: np.ndarray
    f1: np.ndarray
    logit: np.ndarray

    @classmethod
    def bounded(cls, outcomes: np.ndarray, logit: np.ndarray, are_risks: bool) -> Self:
        """`outcomes` are rows by arm."""
        f0, f1 = (np.clip(f, 0, 1) if are_risks else f.copy() for f in outcomes.T)
        return cls(f0, f1, np.clip(logit, -LARGEST_LOGIT, LARGEST_LOGIT))

    def under(self, arm: np.ndarray | bool) -> np.ndarray:
        """The outcomes under one arm, or under an arm for each row."""
        return np.where(arm, self.f1, self.f0)

    def residuals(self, t: np.ndarray, outcome: Outcome) -> np.ndarray:
        return outcome.values - self.under(t)

    def shared_in_cells(self, x: np.ndarray, outcomes_too: bool) -> "Predictions":
        """Identical rows' predictions differ only by their folds' noise, so they share their mean.

        An exact match then needs no adjustment.
        """
        cells = cell_numbers(x)
        f0, f1, logit = (cell_means(f, cells)[cells] for f in (self.f0, self.f1, self.logit))
        return Predictions(f0, f1, logit) if outcomes_too else Predictions(self.f0, self.f1, logit)

    def take(self, rows: np.ndarray) -> "Predictions":
        return Predictions(self.f0[rows], self.f1[rows], self.logit[rows])


@dataclass(frozen=True, eq=False)
class Models:
    features: list[Feature]
    inputs_of: Callable[[np.ndarray], Inputs]
    outcomes: Stack | list[Predictor] | None  # None if the predictions were supplied
    propensity: Stack | float  # the base rate's logit, if there were too few rows for a model
    binary: bool

    def predict(self, x: np.ndarray) -> Predictions:
        """For any rows that are coded as `Study.x`, by the mean of the folds' models.

        These have seen the study's outcomes, so its own rows use `Fit.predictions` instead.
        """
        return self.predict_with_variance(x)[0]

    def predict_with_variance(self, x: np.ndarray) -> tuple[Predictions, np.ndarray]:
        """Also the jackknife variance of f1 - f0, from how far the folds' models disagree."""
        if self.outcomes is None:
            raise InputError("The predictions were supplied, so no model can predict other rows.")
        inputs = self.inputs_of(feature_values(self.features, x))
        if isinstance(self.outcomes, Stack):
            by_fold = np.array(self.outcomes.by_fold(inputs))
        else:
            by_fold = np.array([predictor(x) for predictor in self.outcomes])
        if isinstance(self.propensity, Stack):
            logit = np.mean(self.propensity.by_fold(inputs), axis=0)
        else:
            logit = np.full(len(x), self.propensity)
        variance = (len(by_fold) - 1) * (by_fold[..., 1] - by_fold[..., 0]).var(axis=0)
        return Predictions.bounded(by_fold.mean(axis=0), logit, self.binary), variance
