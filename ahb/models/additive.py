"""A ridge regression on lines, splines and interactions, with a learned penalty for each term."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import inv
from sklearn.kernel_approximation import Nystroem

from ahb.models.inputs import Inputs

_MOST_LINES = 150
_FEATURES_IN_PRODUCTS = 6
_FEATURES_IN_KERNELS = (3, 5)
_LANDMARKS_PER_FEATURE = 12
_LARGEST_PRODUCT = 8
_SCREENING_ROUNDS, _FINAL_ROUNDS = 5, 8
# The hyperprior on a group's variance: this many coefficients, with a sum of squares that is
# this share of its family's typical variance.
_PRIOR_COUNT, _PRIOR_SHARE = 0.3, 0.02


@dataclass(frozen=True)
class _Family:
    """Columns of one kind. Those of one group share a penalty."""

    columns: Callable[[Inputs], np.ndarray]
    groups: np.ndarray


@dataclass(frozen=True)
class AdditiveModel:
    families: list[_Family]
    coefficients: np.ndarray  # columns by arm
    ranking: np.ndarray  # the features, the most relevant first

    def predict(self, inputs: Inputs) -> np.ndarray:
        """Rows by arm."""
        return _basis(self.families, inputs) @ self.coefficients


def fit_additive(
    train: Inputs,
    y: np.ndarray,
    seed: int,
    t: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> AdditiveModel:
    """Fit `y`, of about unit variance. With `t`, each term is shared and has a difference too.

    A first fit finds the features that matter, and a second adds their interactions.
    """
    root = np.ones(len(y)) if weights is None else np.sqrt(weights)

    def fit(families: list[_Family], basis: np.ndarray, rounds: int) -> np.ndarray:
        design = basis * root[:, None]
        if t is not None:
            design, families = np.hstack([design, design * (t[:, None] - 0.5)]), 2 * families
        found = _group_ridge(design, y * root, families, rounds)
        shared, difference = np.split(found, 2) if t is not None else (found, 0)
        return np.column_stack([shared - difference / 2, shared + difference / 2])

    lines = _screened(train.scaled, y)
    families = [
        _Family(lambda inputs: np.ones((len(inputs.scaled), 1)), np.zeros(1, int)),
        _Family(lambda inputs: inputs.scaled[:, lines], lines),
        _Family(lambda inputs: inputs.curves, train.curve_of),
    ]
    basis = _basis(families, train)
    coefficients = fit(families, basis, _SCREENING_ROUNDS)
    feature = np.concatenate([[-1], lines, train.curve_of])
    parts = (basis[:, feature == f] @ coefficients[feature == f] for f in range(feature.max() + 1))
    ranking = np.argsort([-part.std(axis=0).sum() for part in parts], kind="stable")

    if len(ranking) > 1:
        families.append(_products(ranking[:_FEATURES_IN_PRODUCTS]))
        for count in sorted({min(len(ranking), count) for count in _FEATURES_IN_KERNELS}):
            families.append(_gaussian_kernel(train, ranking[:count], seed))
    return AdditiveModel(families, fit(families, _basis(families, train), _FINAL_ROUNDS), ranking)


def _screened(scaled: np.ndarray, y: np.ndarray) -> np.ndarray:
    """All features, or of very many those most correlated with `y`: the fit's cost is cubic."""
    return np.sort(np.argsort(-np.abs((y - y.mean()) @ scaled), kind="stable")[:_MOST_LINES])


def _basis(families: list[_Family], inputs: Inputs) -> np.ndarray:
    return np.hstack([family.columns(inputs) for family in families])


def _products(features: np.ndarray) -> _Family:
    a, b = (features[side] for side in np.triu_indices(len(features), 1))
    ends = -_LARGEST_PRODUCT, _LARGEST_PRODUCT
    return _Family(
        lambda new: np.clip(new.scaled[:, a] * new.scaled[:, b], *ends), np.arange(len(a))
    )


def _gaussian_kernel(train: Inputs, features: np.ndarray, seed: int) -> _Family:
    """A Gaussian kernel on a few features, for smooth interactions of any shape."""
    count = min(len(train.scaled), _LANDMARKS_PER_FEATURE * len(features))
    kernel = Nystroem(gamma=0.5 / len(features), n_components=count, random_state=seed)
    kernel.fit(train.scaled[:, features])
    return _Family(
        lambda inputs: kernel.transform(inputs.scaled[:, features]), np.zeros(count, int)
    )


def _group_ridge(
    design: np.ndarray, y: np.ndarray, families: list[_Family], rounds: int
) -> np.ndarray:
    """Coefficients of a Bayesian ridge with one prior variance for each group.

    The variances follow MacKay's evidence updates, drawn toward a small share of what is typical
    in their family, so a group that explains nothing is shrunk away without chasing noise.
    """
    labels = [(f, group) for f, family in enumerate(families) for group in family.groups]
    distinct, groups = np.unique(labels, axis=0, return_inverse=True)
    family_of = distinct[:, 0]
    gram, moment = design.T @ design, design.T @ y
    prior, noise = np.full(len(distinct), 1 / len(distinct)), 0.5
    for _ in range(rounds):
        penalty = noise / prior[groups]
        inverse = inv(gram + np.diag(penalty), assume_a="pos")
        coefficients = inverse @ moment
        used = np.bincount(groups, np.maximum(1 - penalty * np.diag(inverse), 0))
        size = np.bincount(groups, coefficients**2)
        typical = np.bincount(family_of, size) / (np.bincount(family_of, used) + 1e-9)
        prior = np.clip(
            (size + _PRIOR_SHARE * typical[family_of]) / (used + _PRIOR_COUNT), 1e-9, 1e2
        )
        left = y @ y - coefficients @ (2 * moment - gram @ coefficients)
        noise = max(left / max(len(y) - used.sum(), 1), 1e-4)
    return coefficients
