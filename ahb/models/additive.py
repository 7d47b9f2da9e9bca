"""A ridge regression on splines and products, whose penalties are learned group by group."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.stats import rankdata
from sklearn.preprocessing import SplineTransformer

_MOST_CURVES = 40
_FEATURES_IN_PRODUCTS = 6
_EVIDENCE_ROUNDS = 8


@dataclass(frozen=True)
class Inputs:
    """Views of the features that need no outcome, made once for all folds."""

    scaled: np.ndarray  # standardised, with far outliers drawn in
    curves: np.ndarray  # spline columns, less their straight part
    curve_of: np.ndarray  # the feature behind each spline column

    def take(self, rows: np.ndarray) -> "Inputs":
        return Inputs(self.scaled[rows], self.curves[rows], self.curve_of)


def make_inputs(features: np.ndarray) -> Inputs:
    scaled = np.clip((features - features.mean(axis=0)) / features.std(axis=0), -6, 6)
    distinct = np.array([len(np.unique(column)) for column in scaled.T])
    curves, curve_of = [np.empty((len(scaled), 0), np.float32)], []
    for f in np.sort(np.argsort(-distinct, kind="stable")[:_MOST_CURVES]):
        if distinct[f] > 2:
            basis = _curve_basis(scaled[:, f], min(distinct[f] - 1, 6))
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


def group_ridge(
    design: np.ndarray, y: np.ndarray, groups: np.ndarray, families: np.ndarray
) -> np.ndarray:
    """Coefficients of a Bayesian ridge with one prior variance per group of columns.

    The variances maximise the evidence (MacKay's updates), each drawn toward the mean of its
    family, so a group that explains nothing is shrunk away without chasing noise.
    """
    gram, moment, n = design.T @ design, design.T @ y, len(y)
    _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
    families = families[first]
    prior, noise = np.full(len(first), 1 / len(first)), 0.5
    for _ in range(_EVIDENCE_ROUNDS):
        penalty = noise / prior[groups]
        inverse = cho_solve(cho_factor(gram + np.diag(penalty)), np.eye(len(gram)))
        coefficients = inverse @ moment
        used = np.bincount(groups, np.maximum(1 - penalty * np.diag(inverse), 0))
        size = np.bincount(groups, coefficients**2)
        typical = np.bincount(families, size) / (np.bincount(families, used) + 1e-9)
        prior = np.clip((size + POOL * typical[families]) / (used + 1e-9 + POOL2), 1e-9, 1e3)
        left = y @ y - coefficients @ (2 * moment - gram @ coefficients)
        noise = max(left / max(n - used.sum(), 1), 1e-4)
    return coefficients


POOL, POOL2 = 0.02, 0.3


@dataclass(frozen=True)
class AdditiveFit:
    fitted: np.ndarray  # on the training rows, in their own arm
    predicted: np.ndarray  # new rows by arm
    relevance: np.ndarray  # per feature


def fit_additive(train: Inputs, t: np.ndarray | None, y: np.ndarray, new: Inputs) -> AdditiveFit:
    """Terms shared by the arms, plus terms for their difference. `y` is standardised.

    With `t` None there is one arm. A first fit finds the features that matter, and a second adds
    their products.
    """
    p = train.scaled.shape[1]
    feature = np.concatenate([[p], np.arange(p), train.curve_of])
    groups = np.concatenate([[0], 1 + np.arange(p), 1 + p + train.curve_of])
    families = np.concatenate([[0], np.full(p, 1), np.full(len(train.curve_of), 2)])

    def terms(inputs: Inputs, pairs: np.ndarray) -> np.ndarray:
        products = inputs.scaled[:, pairs[:, 0]] * inputs.scaled[:, pairs[:, 1]]
        ones = np.ones((len(products), 1))
        return np.hstack([ones, inputs.scaled, inputs.curves, np.clip(products, -8, 8)])

    def fit(basis: np.ndarray) -> np.ndarray:
        extra = basis.shape[1] - len(groups)
        group = np.append(groups, 2 * p + 1 + np.arange(extra))
        family = np.append(families, np.full(extra, 3))
        if t is None:
            return np.tile(group_ridge(basis, y, group, family), (2, 1)).T
        design = np.hstack([basis, basis * (t[:, None] - 0.5)])
        both = group_ridge(
            design, y, np.append(group, group + group.max() + 1), np.append(family, family + 4)
        )
        shared, difference = np.split(both, 2)
        return np.column_stack([shared - difference / 2, shared + difference / 2])

    basis = terms(train, np.empty((0, 2), int))
    coefficients = fit(basis)
    relevance = np.array(
        [(basis[:, feature == f] @ coefficients[feature == f]).std(axis=0).sum() for f in range(p)]
    )
    leading = np.argsort(-relevance, kind="stable")[:_FEATURES_IN_PRODUCTS]
    pairs = np.array(list(combinations(leading, 2)), int).reshape(-1, 2)
    basis = terms(train, pairs)
    coefficients = fit(basis)
    by_arm = basis @ coefficients
    fitted = by_arm[:, 0] if t is None else np.where(t, by_arm[:, 1], by_arm[:, 0])
    return AdditiveFit(fitted, terms(new, pairs) @ coefficients, relevance)
