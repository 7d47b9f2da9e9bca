"""Each row's share of an estimate's error, and the one way from those shares to an interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.stats import t as student

from ahb.errors import InputError
from ahb.frozen import Frozen
from ahb.matching.matching import effective_size
from ahb.study.clusters import cluster_sums, cluster_variance

Clusters = np.ndarray | None  # each row's cluster, counted from 0; None for independent rows


@dataclass(frozen=True, eq=False)
class Influence(Frozen):
    """One source of error: each row's share of it, with its small-sample correction.

    The variance is the sum of the squared values, once those of a cluster are added up.
    """

    values: np.ndarray
    weights: np.ndarray  # each row's, in the estimate
    clusters: Clusters = None
    means_fitted: int = 0  # each costs a degree of freedom

    @classmethod
    def of_mean(cls, values: np.ndarray, weights: np.ndarray, clusters: Clusters) -> Self:
        """For the mean of `values` over a mask, or under weights.

        Each cluster's term is scaled up by what fitting the mean takes from its variance. With
        equal weights that correction is known as HC2, or CR2.
        """
        weights = weights / weights.sum()
        share, squares = (_own_cluster(v, clusters) for v in (weights, weights**2))
        if share.max() > 1 - 1e-9:
            raise InputError(
                f"The {np.count_nonzero(weights):,} units to be averaged lie in one cluster, and "
                "an interval needs two. Loosen the limits on matching, or add clusters."
            )
        of_others = np.maximum(weights @ weights - squares, 0) / np.where(squares > 0, squares, 1)
        rest = (1 - share) ** 2 + share**2 * of_others
        return cls(weights * (values - weights @ values) / np.sqrt(rest), weights, clusters, 1)

    @classmethod
    def of_weighted_mean(cls, values: np.ndarray, weights: np.ndarray, clusters: Clusters) -> Self:
        """Each weight, times the row's value less the mean outside its cluster: the jackknife.

        The weights have a fixed sum, so an error that all the values share moves nothing.
        """
        rest = weights.sum() - _own_cluster(weights, clusters)
        others = weights @ values - _own_cluster(weights * values, clusters)
        alone = rest <= 1e-9 * weights.sum()
        centre = np.divide(others, rest, np.zeros(len(rest)), where=~alone)
        return cls(weights * (values - centre), weights, clusters)

    def __add__(self, other: "Influence") -> "Influence":
        fitted = max(self.means_fitted, other.means_fitted)
        return Influence(
            self.values + other.values, self.weights + other.weights, self.clusters, fitted
        )

    def beside(self, other: "Influence") -> tuple["Influence", ...]:
        """Independent sources: these two, or their sum if a row or a cluster enters both."""
        ours, theirs = (cluster_sums(each.weights, self.clusters) > 0 for each in (self, other))
        return (self + other,) if (ours & theirs).any() else (self, other)

    @property
    def variance(self) -> float:
        return cluster_variance(self.values, self.clusters)

    @property
    def degrees_of_freedom(self) -> float:
        """A variance weighs squared residuals by squared weights, so the heaviest few decide it."""
        squares = cluster_sums(self.weights, self.clusters) ** 2
        return max(effective_size(squares) - self.means_fitted, 1)


class Interval(NamedTuple):
    se: float
    low: float
    high: float
    degrees_of_freedom: float


def interval(value: float, sources: Sequence[Influence]) -> Interval:
    """Student's 95% interval from independent sources, with Satterthwaite's degrees of freedom.

    A few heavy matches or clusters leave the variance itself uncertain, which a normal interval
    would miss.
    """
    variance = total_variance(sources)
    if not variance > 0:
        return Interval(0.0, value, value, np.inf)
    degrees = 1 / sum((each.variance / variance) ** 2 / each.degrees_of_freedom for each in sources)
    se = float(np.sqrt(variance))
    margin = critical_value(degrees) * se
    return Interval(se, value - margin, value + margin, degrees)


def total_variance(sources: Sequence[Influence]) -> float:
    return sum(source.variance for source in sources)


def critical_value(degrees_of_freedom: float) -> float:
    return float(student.ppf(0.975, degrees_of_freedom))


def _own_cluster(values: np.ndarray, clusters: Clusters) -> np.ndarray:
    """For each row, the sum over its cluster."""
    return values if clusters is None else cluster_sums(values, clusters)[clusters]
