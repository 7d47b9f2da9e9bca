"""Views of the features that need no outcome, made once for all folds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import SplineTransformer

_MOST_CURVES = 40
_MOST_KNOTS = 6
_FARTHEST_OUTLIER = 6  # standard deviations


@dataclass(frozen=True)
class Inputs:
    scaled: np.ndarray  # standardised, with far outliers drawn in
    curves: np.ndarray  # spline columns, less their straight part
    curve_of: np.ndarray  # the feature behind each spline column

    def take(self, rows: np.ndarray) -> "Inputs":
        return Inputs(self.scaled[rows], self.curves[rows], self.curve_of)


def make_inputs(features: np.ndarray) -> tuple[Inputs, Callable[[np.ndarray], Inputs]]:
    """These rows' inputs, and the function that makes them for other rows."""
    mean, sd = features.mean(axis=0), features.std(axis=0)

    def scale(rows: np.ndarray) -> np.ndarray:
        return np.clip((rows - mean) / sd, -_FARTHEST_OUTLIER, _FARTHEST_OUTLIER)

    scaled = scale(features)
    distinct = np.array([len(np.unique(column)) for column in scaled.T])
    curved = [
        f for f in np.sort(np.argsort(-distinct, kind="stable")[:_MOST_CURVES]) if distinct[f] > 2
    ]
    fitted = [_curve(scaled[:, f], min(distinct[f] - 1, _MOST_KNOTS)) for f in curved]
    curve_of = np.repeat(curved, [basis.shape[1] for basis, _ in fitted]).astype(int)
    curves = [(f, curve) for f, (_, curve) in zip(curved, fitted, strict=True)]

    def inputs(rows: np.ndarray, bases: list[np.ndarray] | None = None) -> Inputs:
        bases = bases or [curve(rows[:, f]) for f, curve in curves]
        return Inputs(rows, np.hstack([np.empty((len(rows), 0), np.float32), *bases]), curve_of)

    return inputs(scaled, [basis for basis, _ in fitted]), lambda rows: inputs(scale(rows))


def _curve(values: np.ndarray, knots: int) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """Splines with knots between even spacing and the quantiles, scaled to favour smooth shapes.

    The function makes them for other values, and is flat beyond these.
    """
    ordered, splines = np.sort(values), SplineTransformer(n_knots=knots, degree=3)

    def summed(
        new: np.ndarray, transform: Callable[[np.ndarray], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        distinct, inverse = np.unique(new, return_inverse=True)
        ranks = (ordered.searchsorted(distinct) + ordered.searchsorted(distinct, "right") + 1) / 2
        position = (ranks / len(ordered) + (distinct - ordered[0]) / np.ptp(ordered)) / 2
        # A ridge penalty on twice-summed coefficients is a penalty on curvature.
        basis = transform(position[inverse, None])[:, ::-1].cumsum(axis=1).cumsum(axis=1)[:, :-1]
        return basis, np.column_stack([np.ones(len(new)), new])

    basis, line = summed(values, splines.fit_transform)
    straight = np.linalg.lstsq(line, basis)[0]
    basis -= line @ straight
    size = max(np.sqrt(basis.var(axis=0).sum()), 1e-9)

    def curve(new: np.ndarray) -> np.ndarray:
        basis, line = summed(np.clip(new, ordered[0], ordered[-1]), splines.transform)
        return ((basis - line @ straight) / size).astype(np.float32)

    return (basis / size).astype(np.float32), curve
