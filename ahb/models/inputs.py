"""Views of the features that need no outcome, made once for all folds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline

_MOST_CURVES = 40
_MOST_KNOTS = 6
_FARTHEST_OUTLIER = 6  # standard deviations


@dataclass(frozen=True)
class Inputs:
    """Both matrices are in Fortran's order, since the models read them by column."""

    scaled: np.ndarray  # standardised, with far outliers drawn in
    curves: np.ndarray  # spline columns, less their straight part
    curve_of: np.ndarray  # the feature behind each spline column

    def take(self, rows: np.ndarray) -> "Inputs":
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        scaled, curves = (each.T.take(rows, axis=1).T for each in (self.scaled, self.curves))
        return Inputs(scaled, curves, self.curve_of)


def make_inputs(features: np.ndarray) -> tuple[Inputs, Callable[[np.ndarray], Inputs]]:
    """These rows' inputs, and the function that makes them for other rows."""
    mean, sd = features.mean(axis=0), features.std(axis=0)

    def scale(rows: np.ndarray) -> np.ndarray:
        scaled = np.subtract(rows, mean, order="F")
        scaled /= sd
        return scaled.clip(-_FARTHEST_OUTLIER, _FARTHEST_OUTLIER, out=scaled)

    scaled = scale(features)
    distinct = np.array([len(np.unique(column)) for column in scaled.T])
    curved = [
        f for f in np.sort(np.argsort(-distinct, kind="stable")[:_MOST_CURVES]) if distinct[f] > 2
    ]
    knots = np.minimum(distinct[curved] - 1, _MOST_KNOTS)
    curves = {f: _curve(scaled[:, f], count) for f, count in zip(curved, knots, strict=True)}
    curve_of = np.repeat(curved, knots + 1).astype(int)

    def inputs(rows: np.ndarray) -> Inputs:
        columns = np.empty((len(rows), len(curve_of)), np.float32, order="F")
        for f, curve in curves.items():
            columns[:, curve_of == f] = curve(rows[:, f])
        return Inputs(rows, columns, curve_of)

    return inputs(scaled), lambda rows: inputs(scale(rows))


def _curve(values: np.ndarray, knots: int) -> Callable[[np.ndarray], np.ndarray]:
    """Splines with knots between even spacing and the quantiles, scaled to favour smooth shapes.

    The function makes their `knots + 1` columns for any values, and is flat beyond these.
    """
    ordered = np.sort(values)
    ends = ordered[[0, -1]]

    def position(new: np.ndarray) -> np.ndarray:
        ranks = (ordered.searchsorted(new) + ordered.searchsorted(new, "right") + 1) / 2
        return (ranks / len(ordered) + (new - ends[0]) / (ends[1] - ends[0])) / 2

    low, high = position(ends)
    # A ridge penalty on twice-summed coefficients is a penalty on curvature.
    summed = np.eye(knots + 2)[:, ::-1].cumsum(axis=1).cumsum(axis=1)[:, :-1]
    splines = BSpline(low + (high - low) / (knots - 1) * np.arange(-3, knots + 3), summed, 3)
    basis, line = splines(position(ordered)), np.column_stack([np.ones(len(ordered)), ordered])
    straight = np.linalg.lstsq(line, basis)[0]
    basis -= line @ straight
    # The penalty is the same along the principal axes, and there the ridge can drop the least.
    variances, axes = np.linalg.eigh(basis.T @ basis / len(basis))
    axes /= max(np.sqrt(abs(variances.sum())), 1e-9)

    def curve(new: np.ndarray) -> np.ndarray:
        distinct, inverse = np.unique(new.clip(*ends), return_inverse=True)
        basis = splines(position(distinct)) - straight[0] - distinct[:, None] * straight[1]
        return (basis @ axes).astype(np.float32)[inverse]

    return curve
