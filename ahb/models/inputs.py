"""Views of the features that need no outcome, made once for all folds."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata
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


def make_inputs(features: np.ndarray) -> Inputs:
    scaled = (features - features.mean(axis=0)) / features.std(axis=0)
    scaled = np.clip(scaled, -_FARTHEST_OUTLIER, _FARTHEST_OUTLIER)
    distinct = np.array([len(np.unique(column)) for column in scaled.T])
    curves, curve_of = [np.empty((len(scaled), 0), np.float32)], []
    for f in np.sort(np.argsort(-distinct, kind="stable")[:_MOST_CURVES]):
        if distinct[f] > 2:
            basis = _curve_basis(scaled[:, f], min(distinct[f] - 1, _MOST_KNOTS))
            curves.append(basis.astype(np.float32))
            curve_of += [f] * basis.shape[1]
    return Inputs(scaled, np.hstack(curves), np.array(curve_of, int))


def _curve_basis(values: np.ndarray, knots: int) -> np.ndarray:
    """Splines with knots between even spacing and the quantiles, scaled to favour smooth shapes."""
    position = (rankdata(values) / len(values) + (values - values.min()) / np.ptp(values)) / 2
    splines = SplineTransformer(n_knots=knots, degree=3).fit_transform(position[:, None])
    # A ridge penalty on twice-summed coefficients is a penalty on curvature.
    basis = splines[:, ::-1].cumsum(axis=1).cumsum(axis=1)[:, :-1]
    line = np.column_stack([np.ones(len(values)), values])
    basis -= line @ np.linalg.lstsq(line, basis)[0]
    return basis / max(np.sqrt(basis.var(axis=0).sum()), 1e-9)
