"""Each row's evidence that its effect is above or below the average: Robinson's (1988) score.

It multiplies what the models leave of the outcome by what they leave of the treatment, so it is
biased only where both are wrong, and a row that could not have been in the other arm counts little.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit
from scipy.stats import zscore

from ahb.fit.fit import Fit
from ahb.models.basis import additive_basis

_NOISE_BANDS, _ROWS_PER_BAND = 10, 100
_LEAST_NOISE = 0.05  # of the mean
_ROWS_PER_COLUMN = 20


class Slopes(NamedTuple):
    estimate: np.ndarray
    z: np.ndarray  # a score test with a robust variance; few rows or clusters cannot make it large


@dataclass(frozen=True, eq=False)
class Scores:
    outcome: np.ndarray  # less its prediction, whatever the arm
    treatment: np.ndarray  # less the propensity
    sample_weights: np.ndarray
    noise: np.ndarray  # the residual variance of rows like it, as a multiple of the mean
    clusters: np.ndarray | None

    @classmethod
    def of(cls, fit: Fit) -> Self:
        study, predictions, weights = fit.study, fit.predictions, fit.study.sample_weights
        propensity = expit(predictions.logit)
        predicted = predictions.f0 + propensity * (predictions.f1 - predictions.f0)
        left = np.column_stack([fit.outcome.values - predicted, study.t - propensity])
        if fit.outcome.sampling is not None:
            # The models are of the sample. In the population both may be off, and in step.
            basis = [
                np.ones(len(study)),
                propensity,
                zscore(predicted) if np.ptp(predicted) else propensity,
            ]
            columns = additive_basis(study.covariates, study.x, len(study))[0]
            basis += list(columns.T) * (_ROWS_PER_COLUMN * columns.shape[1] <= len(study))
            left = _unexplained(left, np.column_stack(basis), weights)
        noise = _noise(predicted, fit.residuals)
        return cls(left[:, 0], left[:, 1], weights, noise, study.clusters)

    def take(self, rows: np.ndarray) -> "Scores":
        return replace(self, **{name: v[rows] for name, v in vars(self).items() if v is not None})

    def evenly(self) -> "Scores":
        """Quiet rows show best that effects differ. By how much, noisy rows must tell too."""
        return replace(self, noise=np.ones(len(self.noise)))

    @property
    def weights(self) -> np.ndarray:
        return self.sample_weights / self.noise

    @property
    def information(self) -> np.ndarray:
        """How much each row tells of its effect."""
        return self.weights * self.treatment**2

    @property
    def effects(self) -> np.ndarray:
        """Each row's own, very noisy, estimate. Its weight is its `information`."""
        return self.outcome / np.where(self.treatment == 0, 1, self.treatment)

    def slopes(self, contrasts: np.ndarray, given: np.ndarray | None = None) -> Slopes:
        """Of the effect on each column in turn, beyond the columns `given`."""
        held = np.column_stack([np.ones(len(contrasts)), *([] if given is None else given.T)])
        # The models may miss a pattern in the effect, and then they miss it in the outcome too.
        outcome = _unexplained(self.outcome, held, self.weights)
        effects = replace(self, outcome=outcome).effects
        own = self.information * _unexplained(effects, held, self.information)
        rest = _unexplained(contrasts, held, self.information)
        # What is left of a column that `given` explains is rounding.
        rest[:, self.information @ rest**2 <= 1e-12 * (self.information @ contrasts**2)] = 0
        terms = rest * own[:, None]
        if self.clusters is not None:
            rows = np.arange(len(terms))
            terms = csr_array((np.ones(len(rows)), (self.clusters, rows))) @ terms
        total, spread = terms.sum(axis=0), np.sqrt((terms**2).sum(axis=0))
        sizes = self.information @ rest**2, spread
        return Slopes(*(np.divide(total, s, np.zeros(len(s)), where=spread > 0) for s in sizes))


def _unexplained(values: np.ndarray, design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The residuals of a weighted regression."""
    weighted = design.T * weights
    inverse = np.linalg.pinv(weighted @ design, 1e-10, hermitian=True)
    return values - design @ (inverse @ (weighted @ values))


def _noise(predicted: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """The residual variance in each row's band of predictions, as a multiple of the mean."""
    count, squares = int(np.clip(len(predicted) // _ROWS_PER_BAND, 1, _NOISE_BANDS)), residuals**2
    if not squares.any():
        return np.ones(len(squares))
    edges = np.quantile(predicted, np.arange(1, count) / count)
    bands = np.unique(edges.searchsorted(predicted), return_inverse=True)[1]
    variance = np.bincount(bands, squares / squares.mean()) / np.bincount(bands)
    return np.maximum(variance, _LEAST_NOISE)[bands]
