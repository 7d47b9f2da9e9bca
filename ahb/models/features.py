"""Covariates as a numeric matrix, for the models and for balancing. Boxes never use it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ahb.tables.covariate import Covariate


@dataclass(frozen=True)
class Feature:
    """A covariate's value, one of its levels as 0 or 1, or whether it is missing."""

    covariate: str
    position: int  # the covariate's, in `Study.x`
    level: int | None = None
    median: float | None = None  # stands in for a missing number

    def of(self, x: np.ndarray) -> np.ndarray:
        values = x[:, self.position]
        if self.median is not None:
            return np.where(np.isnan(values), self.median, values)
        return np.isnan(values) if self.level is None else values == self.level


def find_features(covariates: tuple[Covariate, ...], x: np.ndarray) -> list[Feature]:
    """A missing number becomes the median, beside its own indicator. Constants are left out."""
    features = []
    for k, (covariate, values) in enumerate(zip(covariates, x.T, strict=True)):
        observed = values[~np.isnan(values)]
        if covariate.kind == "category":
            counts = np.bincount(observed.astype(int))
            varying = np.flatnonzero((counts > 0) & (counts < len(x))).tolist()
            features += [Feature(covariate.name, k, level=level) for level in varying]
        elif len(observed) and np.ptp(observed):
            features.append(Feature(covariate.name, k, median=np.median(observed)))
        if 0 < len(observed) < len(x):
            features.append(Feature(covariate.name, k))
    return features


def feature_values(features: Sequence[Feature], x: np.ndarray) -> np.ndarray:
    matrix = np.empty((len(x), len(features)), order="F")
    for place, feature in enumerate(features):
        matrix[:, place] = feature.of(x)
    return matrix


def feature_matrix(
    covariates: tuple[Covariate, ...], x: np.ndarray
) -> tuple[np.ndarray, list[Feature]]:
    features = find_features(covariates, x)
    return feature_values(features, x), features
