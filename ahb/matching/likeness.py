"""How unlike two units are, in standard deviations: a weighted mean over the covariates."""

import numpy as np

from ahb.boxes.closest import Metric
from ahb.study.study import Study

# In standard deviations. With it, a rare level or one outlier does not decide.
_LARGEST_GAP = 4.0
_EQUAL_SHARE = 0.5  # of the covariates' weight. The rest follows how far they move the predictions.
_APART = 1e9  # between levels, and between a missing value and any other


def likeness(
    study: Study, arm: bool, importance: np.ndarray, new: np.ndarray | None = None
) -> Metric:
    """As seen from the units of one arm, whose spreads it uses. Any `new` units follow the rows."""
    x = study.x if new is None else np.vstack([study.x, new])
    focal = np.flatnonzero(study.t == arm)
    weights = np.full(len(importance), 1 / len(importance))
    if importance.any():
        weights = _EQUAL_SHARE * weights + (1 - _EQUAL_SHARE) * importance / importance.sum()
    columns, caps = [], []
    for k in np.argsort(-weights, kind="stable"):  # the search gives up on a far row sooner
        is_category = study.covariates[k].kind == "category"
        values, cap = (
            _levels(x[:, k], focal) if is_category else _numbers(x[:, k], focal, len(study))
        )
        columns.append(weights[k] * values)
        caps.append(weights[k] * cap)
    return Metric(np.column_stack(columns), np.array(caps))


def _levels(values: np.ndarray, focal: np.ndarray) -> tuple[np.ndarray, float]:
    """One mismatch, which for two levels counts as it would in a column of 0 and 1."""
    codes = np.nan_to_num(values + 1).astype(int)
    variance = (1 - ((np.bincount(codes[focal]) / len(focal)) ** 2).sum()) / 2
    return codes * _APART, max(variance, _LARGEST_GAP**-2) ** -0.5


def _numbers(values: np.ndarray, focal: np.ndarray, rows: int) -> tuple[np.ndarray, float]:
    known = values[:rows]
    if np.isnan(known).all():
        return np.zeros(len(values)), 0.0
    scaled = (values - np.nanmedian(known)) / _spread(known, focal)
    return np.nan_to_num(scaled, nan=_APART), _LARGEST_GAP


def _spread(values: np.ndarray, focal: np.ndarray) -> float:
    """The focal rows' standard deviation. Where they do not vary, that of all rows, or 1."""
    for some in (values[focal], values):
        if len(some := some[~np.isnan(some)]) and np.ptp(some):
            return float(some.std())
    return 1.0
