"""Columns for the quick regressions that stand in for the stack, where it would take too long."""

import numpy as np

from ahb.models.features import feature_matrix
from ahb.tables.covariate import Covariate

_ROWS_PER_CURVED_COLUMN = 20


def additive_basis(
    covariates: tuple[Covariate, ...], x: np.ndarray, rows_to_fit: int
) -> tuple[np.ndarray, np.ndarray]:
    """Standardised columns and their covariates. With enough rows, numbers bend at their thirds."""
    matrix, features = feature_matrix(covariates, x)
    columns, owners = list(matrix.T), [feature.covariate for feature in features]
    if rows_to_fit >= _ROWS_PER_CURVED_COLUMN * len(columns):
        for values, feature in zip(matrix.T, features, strict=True):
            bends = hinges(values, 3)
            columns += bends
            owners += [feature.covariate] * len(bends)
    basis = np.column_stack(columns) if columns else matrix
    return (basis - basis.mean(axis=0)) / basis.std(axis=0), np.array(owners, object)


def hinges(values: np.ndarray, pieces: int) -> list[np.ndarray]:
    """With the values themselves, these make a line that bends at their quantiles."""
    low, high = values.min(), values.max()
    if np.isin(values, (low, high)).all():
        return []
    knots = np.unique(np.quantile(values, np.arange(1, pieces) / pieces))
    return [np.maximum(values - knot, 0) for knot in knots if low < knot < high]
