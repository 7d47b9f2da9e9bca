"""Covariates as a numeric matrix, for the models and for balancing. Boxes never use it."""

from dataclasses import dataclass

import numpy as np

from ahb.tables.study import Covariate, Level


@dataclass(frozen=True)
class Feature:
    """A covariate's value, one of its levels as 0 or 1, or whether it is missing."""

    covariate: str
    level: Level | None = None
    is_missing: bool = False


def feature_matrix(
    covariates: tuple[Covariate, ...], x: np.ndarray
) -> tuple[np.ndarray, list[Feature]]:
    """A missing number becomes the median, beside its own indicator. Constants are left out."""
    columns, features = [], []
    for covariate, values in zip(covariates, x.T, strict=True):
        missing = np.isnan(values)
        if covariate.kind == "category":
            for position, level in enumerate(covariate.levels):
                columns.append(values == position)
                features.append(Feature(covariate.name, level=level))
        elif not missing.all():
            columns.append(np.where(missing, np.median(values[~missing]), values))
            features.append(Feature(covariate.name))
        columns.append(missing)
        features.append(Feature(covariate.name, is_missing=True))
    varying = [c for c, column in enumerate(columns) if column.min() < column.max()]
    matrix = np.empty((len(x), len(varying)))
    for place, c in enumerate(varying):
        matrix[:, place] = columns[c]
    return matrix, [features[c] for c in varying]
