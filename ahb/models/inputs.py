"""Views of the features that need no outcome, made once for all folds."""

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


class _Curve:
    """Splines with knots between even spacing and the quantiles, scaled to favour smooth shapes."""

    def fit_transform(self, values: np.ndarray, knots: int) -> np.ndarray:
        self._ordered, self._splines = np.sort(values), SplineTransformer(n_knots=knots, degree=3)
        basis = _summed_twice(self._splines.fit_transform(self._position(values)))
        self._straight = np.linalg.lstsq(_line(values), basis)[0]
        basis -= _line(values) @ self._straight
        self._size = max(np.sqrt(basis.var(axis=0).sum()), 1e-9)
        return (basis / self._size).astype(np.float32)

    def transform(self, values: np.ndarray) -> np.ndarray:
        """Flat beyond the values that it was fitted on."""
        values = np.clip(values, self._ordered[0], self._ordered[-1])
        basis = _summed_twice(self._splines.transform(self._position(values)))
        return ((basis - _line(values) @ self._straight) / self._size).astype(np.float32)

    def _position(self, values: np.ndarray) -> np.ndarray:
        ordered, (distinct, inverse) = self._ordered, np.unique(values, return_inverse=True)
        ranks = (ordered.searchsorted(distinct) + ordered.searchsorted(distinct, "right") + 1) / 2
        position = (ranks / len(ordered) + (distinct - ordered[0]) / np.ptp(ordered)) / 2
        return position[inverse, None]


class InputTransformer:
    """From features to `Inputs`, in the manner of scikit-learn's transformers."""

    def fit_transform(self, features: np.ndarray) -> Inputs:
        self._mean, self._sd = features.mean(axis=0), features.std(axis=0)
        scaled = self._scaled(features)
        distinct = np.array([len(np.unique(column)) for column in scaled.T])
        richest = np.sort(np.argsort(-distinct, kind="stable")[:_MOST_CURVES])
        self._curves = {f: _Curve() for f in richest if distinct[f] > 2}
        knots = np.minimum(distinct - 1, _MOST_KNOTS)
        bases = [curve.fit_transform(scaled[:, f], knots[f]) for f, curve in self._curves.items()]
        return self._inputs(scaled, bases)

    def transform(self, features: np.ndarray) -> Inputs:
        scaled = self._scaled(features)
        return self._inputs(scaled, [c.transform(scaled[:, f]) for f, c in self._curves.items()])

    def _scaled(self, features: np.ndarray) -> np.ndarray:
        return np.clip((features - self._mean) / self._sd, -_FARTHEST_OUTLIER, _FARTHEST_OUTLIER)

    def _inputs(self, scaled: np.ndarray, bases: list[np.ndarray]) -> Inputs:
        curve_of = [f for f, basis in zip(self._curves, bases, strict=True) for _ in basis.T]
        curves = np.hstack([np.empty((len(scaled), 0), np.float32), *bases])
        return Inputs(scaled, curves, np.array(curve_of, int))


def _summed_twice(splines: np.ndarray) -> np.ndarray:
    """A ridge penalty on twice-summed coefficients is a penalty on curvature."""
    return splines[:, ::-1].cumsum(axis=1).cumsum(axis=1)[:, :-1]


def _line(values: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(values)), values])
