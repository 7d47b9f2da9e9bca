"""How much one covariate confounds, by quick regressions that run before the models."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import pinvh

from ahb.memo import per_fit
from ahb.models.basis import additive_basis
from ahb.models.folds import at_most
from ahb.models.hazards import Exits, martingale_residuals
from ahb.study.clusters import cluster_variance, count_clusters
from ahb.study.study import Study

_MOST_ROWS_PER_ARM = 10_000
_MOST_COLUMNS = 80
_ROWS_PER_COLUMN = 10
_FARTHEST_OUTLIER = 5  # standard deviations


class Bias(NamedTuple):
    """From ignoring some columns. It is real only if both of its causes are beyond chance."""

    size: float  # in the outcome's standard deviations
    z_outcome: float  # for their bearing on the outcome
    z_treatment: float  # for the arms' difference in that bearing
    se: float  # of the effect that ignores them


@dataclass(frozen=True)
class Sample:
    """A study's rows, or some of very many, with the columns that bear most on arm and outcome."""

    rows: np.ndarray
    t: np.ndarray
    y: np.ndarray  # standardised, with far outliers drawn in
    clusters: np.ndarray  # a row's own number, where rows are independent
    basis: np.ndarray
    owners: np.ndarray  # each column's covariate
    ranking: list[str]  # all covariates that vary, the most relevant first

    @classmethod
    def of(cls, study: Study) -> Self:
        # No seed enters, so that the rows and types of a study are the same under every seed.
        rows = np.flatnonzero(at_most(study.t, _MOST_ROWS_PER_ARM, 0))
        t, y = 1.0 * study.t[rows], tamed(_outcome_values(study)[rows])
        basis, owners = additive_basis(study.covariates, study.x[rows], len(rows))
        basis = np.clip(basis, -_FARTHEST_OUTLIER, _FARTHEST_OUTLIER)
        order = np.argsort(-np.abs(y @ basis) - np.abs(tamed(t) @ basis), kind="stable")
        kept = order[: min(_MOST_COLUMNS, len(rows) // _ROWS_PER_COLUMN)]
        clusters = np.arange(len(rows)) if study.clusters is None else study.clusters[rows]
        ranking = list(dict.fromkeys(owners[order]))
        return cls(rows, t, y, clusters, basis[:, kept], owners[kept], ranking)

    def others(self, name: str, rows: np.ndarray) -> np.ndarray:
        """The other covariates' columns and a constant, for a mask of the sample's rows."""
        return np.column_stack([np.ones(rows.sum()), self.basis[rows][:, self.owners != name]])


sample_of = per_fit(Sample.of)  # the codes and the gaps are mostly judged on the same study


def _outcome_values(study: Study) -> np.ndarray:
    """With censoring, each row's event less the number expected in the time that it was followed.

    The event alone would make a cause of censoring look like a cause of the outcome.
    """
    follow_up = study.outcome.follow_up
    if follow_up is None or not follow_up.censored.any():
        return study.outcome.values
    ones = np.ones(len(study))
    return martingale_residuals(study.t, Exits(follow_up.times, follow_up.had_event, ones), ones)[0]


def tamed(values: np.ndarray) -> np.ndarray:
    scores = (values - values.mean()) / (values.std() or 1.0)
    return np.clip(scores, -_FARTHEST_OUTLIER, _FARTHEST_OUTLIER)


def residuals(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Of least squares, for one column of `values` or several."""
    return values - columns @ (pinvh(columns.T @ columns, rtol=1e-10) @ (columns.T @ values))


def omitted_bias(
    t: np.ndarray, y: np.ndarray, block: np.ndarray, given: np.ndarray, clusters: np.ndarray
) -> Bias | None:
    """How far the arm's coefficient moves if `block` is left out. None if the rows cannot tell."""
    rest = residuals(np.column_stack([t, y, block]), given)
    t, y, block = rest[:, 0], rest[:, 1], rest[:, 2:]
    spare, arms = len(y) - given.shape[1] - block.shape[1] - 1, t @ t
    if spare < _ROWS_PER_COLUMN or arms < 1e-6 or not block.size:
        return None
    gaps = t @ block / arms
    y, block = y - t * (t @ y) / arms, block - np.outer(t, gaps)
    inverse = pinvh(block.T @ block, atol=1e-8)
    slopes = inverse @ (block.T @ y)
    bearing, size = block @ slopes, float(gaps @ slopes)
    # Both errors are robust ones, since a rare level or a rare arm has its own spread.
    spare = max(min(spare, count_clusters(clusters) - block.shape[1] - 2), 1)
    correction = np.sqrt(count_clusters(clusters) / spare)
    of_outcome = correction * robust_error((block @ (inverse @ gaps)) * (y - bearing), clusters)
    of_treatment = robust_error(t * bearing / arms, clusters)
    z_outcome, z_treatment = (abs(size) / max(se, 1e-12) for se in (of_outcome, of_treatment))
    return Bias(size, z_outcome, z_treatment, robust_error(t * y / arms, clusters))


def robust_error(influence: np.ndarray, clusters: np.ndarray) -> float:
    return cluster_variance(influence, clusters) ** 0.5
