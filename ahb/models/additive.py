"""A ridge regression on lines, splines and interactions, with a learned penalty for each term."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.kernel_approximation import Nystroem

from ahb.models.inputs import Inputs
from ahb.models.patterns import patterned_pair
from ahb.models.ridge import GroupRidge
from ahb.models.search import TermSearch
from ahb.models.terms import DIFFERENCE, SHARED, Term, product_values

_MOST_LINES = 150
_FEATURES_IN_PRODUCTS = 6
_FEATURES_IN_KERNELS = (3, 5)
_LANDMARKS_PER_FEATURE = 12
_SHARPNESS_IN_A_PAIR = 3
_LARGEST_PRODUCT = 12
_SCREENING_ROUNDS, _FINAL_ROUNDS = 5, 8
_PASSES, _ROUNDS_PER_PASS = 5, 4
# At first a family is taken to explain this much variance, and one of few groups less.
_FAMILY_VARIANCE, _SPARE_GROUPS = 0.3, 5
# Effects vary less than outcomes do, so a difference between the arms needs more evidence.
_DOUBT = {SHARED: 0.3, DIFFERENCE: 2.0}
_DOUBT_OF_LEVELS = 0.01

Columns = Callable[[Inputs], np.ndarray]
Part = tuple[Columns, np.ndarray]  # with their coefficients, columns by arm


@dataclass(frozen=True)
class AdditiveModel:
    parts: list[Part]
    ranking: np.ndarray  # the features, the most relevant first

    def predict(self, inputs: Inputs) -> np.ndarray:
        """Rows by arm."""
        return np.sum([columns(inputs) @ by_arm for columns, by_arm in self.parts], axis=0)


class _Design:
    """The ridge regression, with the way to make each of its columns for new rows."""

    def __init__(self, train: Inputs, y: np.ndarray, t: np.ndarray | None, root: np.ndarray):
        self.train, self.t, self.root = train, t, root
        self.ridge = GroupRidge(y * root)
        self.added: list[Part] = []  # with what multiplies them in each arm

    def add_family(self, columns: Columns, groups: np.ndarray, doubt: float | None = None) -> None:
        """Columns of one kind, shared and as a difference. Those of a group share a penalty."""
        basis = columns(self.train) * self.root[:, None]
        prior = _FAMILY_VARIANCE / (len(np.unique(groups)) + _SPARE_GROUPS)
        by_arms = {SHARED: basis}
        if self.t is not None:
            by_arms[DIFFERENCE] = basis * np.take(DIFFERENCE, self.t.astype(int))[:, None]
        for arms, values in by_arms.items():
            self.ridge.add(values, groups, prior, doubt or _DOUBT[arms])
            self.added.append((columns, np.tile(arms, (len(groups), 1))))

    def add_terms(self, terms: list[Term], values: np.ndarray) -> None:
        """The search has already put these to a test."""
        products = [term.factors for term in terms]
        self.ridge.add(values, np.arange(len(terms)), 1.0, _DOUBT[SHARED])
        arms = np.array([term.arms for term in terms])
        self.added.append((lambda inputs: product_values(products, inputs.scaled), arms))

    def parts(self) -> list[Part]:
        ends = np.cumsum([len(arms) for _, arms in self.added])
        coefficients = np.split(self.ridge.all_coefficients(), ends[:-1])
        summed: dict[Columns, np.ndarray] = {}
        for (columns, arms), found in zip(self.added, coefficients, strict=True):
            summed[columns] = summed.get(columns, 0) + arms * found[:, None]
        return list(summed.items())


def fit_additive(
    train: Inputs,
    y: np.ndarray,
    seed: int,
    t: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> AdditiveModel:
    """Fit `y`, of about unit variance. With `t`, each term is shared and has a difference too.

    A first fit finds the features that matter, and a second adds their smooth interactions.
    Searches then add a pair's finer pattern, and the sharp terms that are left.
    """
    root = np.ones(len(y)) if weights is None else np.sqrt(weights)
    design, lines = _Design(train, y, t, root), _screened(train.scaled, y)
    design.add_family(lambda new: np.ones((len(new.scaled), 1)), np.zeros(1, int), _DOUBT_OF_LEVELS)
    design.add_family(lambda new: new.scaled[:, lines], lines)
    design.add_family(lambda new: new.curves, train.curve_of)
    design.ridge.learn(_SCREENING_ROUNDS)
    _, (_, slopes), (_, bends) = design.parts()
    relevance = np.zeros(train.scaled.shape[1])
    for f in np.union1d(lines, train.curve_of):
        line = train.scaled[:, [f]] * slopes[lines == f].sum(axis=0)
        curve = train.curves[:, train.curve_of == f] @ bends[train.curve_of == f]
        relevance[f] = (line + curve).std(axis=0).sum()
    ranking = np.argsort(-relevance, kind="stable")

    design.add_family(*_products(ranking[:_FEATURES_IN_PRODUCTS]))
    if len(ranking) > 1:
        for count in sorted({min(len(ranking), count) for count in _FEATURES_IN_KERNELS}):
            design.add_family(*_gaussian_kernel(train, ranking[:count], 1, seed))
    design.ridge.learn(_FINAL_ROUNDS)
    pair = patterned_pair(train.scaled, ranking, design.ridge.residuals(), root)
    if pair is not None:
        design.add_family(*_gaussian_kernel(train, pair, _SHARPNESS_IN_A_PAIR, seed))
        design.ridge.learn(_FINAL_ROUNDS)

    search = TermSearch(train.scaled, ranking, t, root)
    for _ in range(_PASSES):
        terms, values = search.next_terms(design.ridge)
        if not terms:
            break
        design.add_terms(terms, values)
        design.ridge.learn(_ROUNDS_PER_PASS)
    level, *others = design.parts()
    return AdditiveModel([level, *(part for part in others if part[1].any())], ranking)


def _screened(scaled: np.ndarray, y: np.ndarray) -> np.ndarray:
    """All features, or of very many those most correlated with `y`: the fit's cost is cubic."""
    return np.sort(np.argsort(-np.abs((y - y.mean()) @ scaled), kind="stable")[:_MOST_LINES])


def _products(features: np.ndarray) -> tuple[Columns, np.ndarray]:
    """Squares too: unlike a spline, they keep curving where an arm has few rows."""
    a, b = (features[side] for side in np.triu_indices(len(features)))
    ends = -_LARGEST_PRODUCT, _LARGEST_PRODUCT
    return lambda new: np.clip(new.scaled[:, a] * new.scaled[:, b], *ends), np.arange(len(a))


def _gaussian_kernel(
    train: Inputs, features: np.ndarray, sharpness: int, seed: int
) -> tuple[Columns, np.ndarray]:
    """A Gaussian kernel on a few features, for smooth interactions of any shape."""
    count = min(len(train.scaled), _LANDMARKS_PER_FEATURE * len(features) * sharpness)
    kernel = Nystroem(gamma=sharpness / 2 / len(features), n_components=count, random_state=seed)
    kernel.fit(train.scaled[:, features])
    return lambda new: kernel.transform(new.scaled[:, features]), np.zeros(count, int)
