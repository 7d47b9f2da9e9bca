"""A ridge regression on lines, splines and interactions, with a learned penalty for each term."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ahb.models.design import arm_slices
from ahb.models.inputs import Inputs
from ahb.models.kernel import gaussian_features
from ahb.models.patterns import patterned_pair
from ahb.models.ridge import Family, GroupRidge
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

Columns = Callable[[Inputs], np.ndarray]  # basis functions by rows
Part = tuple[Columns, np.ndarray]  # with their coefficients, columns by arm


@dataclass(frozen=True)
class AdditiveModel:
    parts: list[Part]
    ranking: np.ndarray  # the features, the most relevant first
    has_sharp_terms: bool

    def predict(self, inputs: Inputs) -> np.ndarray:
        """Rows by arm."""
        return np.sum([by_arm.T @ columns(inputs) for columns, by_arm in self.parts], axis=0).T


class _Regression:
    """The ridge regression, with the way to make each of its columns for new rows."""

    def __init__(self, train: Inputs, y: np.ndarray, arms: list[slice], root: np.ndarray):
        self.train, self.arms, self.root = train, arms, root
        self.ridge = GroupRidge(y * root, arms)
        self.added: list[Part] = []  # with what multiplies them in each arm

    def add_family(self, columns: Columns, groups: np.ndarray, doubt: float | None = None) -> None:
        """Columns of one kind, shared and as a difference. Those of a group share a penalty."""
        prior = _FAMILY_VARIANCE / (len(np.unique(groups)) + _SPARE_GROUPS)
        families = [
            Family(groups, np.tile(arms, (len(groups), 1)).T, prior, doubt or _DOUBT[arms])
            for arms in (SHARED, DIFFERENCE)[: len(self.arms)]
        ]
        self._add(columns, families)

    def add_terms(self, terms: list[Term]) -> None:
        """The search has already put these to a test."""
        products, arms = [term.factors for term in terms], np.array([term.arms for term in terms])
        family = Family(np.arange(len(terms)), arms.T, 1.0, _DOUBT[SHARED])
        self._add(lambda inputs: product_values(products, inputs.scaled), [family])

    def _add(self, columns: Columns, families: list[Family]) -> None:
        self.added += [(columns, family.factors.T) for family in families]
        in_arms = [family._replace(factors=family.factors[: len(self.arms)]) for family in families]
        self.ridge.add(columns(self.train) * self.root, in_arms)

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
    order = np.arange(len(y)) if t is None else np.argsort(t, kind="stable")
    arms = [slice(0, len(y))] if t is None else arm_slices(t)
    # Landmarks are drawn in the study's order, so it does not matter which arm is called treated.
    shuffled = np.argsort(order)[np.random.RandomState(seed).permutation(len(y))]
    root = np.ones(len(y)) if weights is None else np.sqrt(weights[order])
    lines, train = _screened(train.scaled, y), train.take(order)
    model = _Regression(train, y[order], arms, root)
    model.add_family(lambda new: np.ones((1, len(new.scaled))), np.zeros(1, int), _DOUBT_OF_LEVELS)
    model.add_family(lambda new: new.scaled.T[lines], lines)
    model.add_family(lambda new: new.curves.T, train.curve_of)
    model.ridge.learn(_SCREENING_ROUNDS)
    _, (_, slopes), (_, bends) = model.parts()
    relevance = np.zeros(train.scaled.shape[1])
    for f in np.union1d(lines[slopes.any(axis=1)], train.curve_of[bends.any(axis=1)]):
        line = slopes[lines == f].sum(axis=0)[:, None] * train.scaled[:, f]
        curve = bends[train.curve_of == f].T @ train.curves.T[train.curve_of == f]
        relevance[f] = (line + curve).std(axis=1).sum()
    ranking = np.argsort(-relevance, kind="stable")

    model.add_family(*_products(ranking[:_FEATURES_IN_PRODUCTS]))
    if len(ranking) > 1:
        for count in sorted({min(len(ranking), count) for count in _FEATURES_IN_KERNELS}):
            model.add_family(*_gaussian_kernel(train, ranking[:count], 1, shuffled))
    model.ridge.learn(_FINAL_ROUNDS)
    pair = patterned_pair(train.scaled, ranking, model.ridge.residuals(), root)
    if pair is not None:
        model.add_family(*_gaussian_kernel(train, pair, _SHARPNESS_IN_A_PAIR, shuffled))
        model.ridge.learn(_FINAL_ROUNDS)

    search = TermSearch(train.scaled, ranking, arms, root)
    for _ in range(_PASSES):
        if not (terms := search.next_terms(model.ridge)):
            break
        model.add_terms(terms)
        model.ridge.learn(_ROUNDS_PER_PASS)
    level, *others = model.parts()
    parts = [level, *(part for part in others if part[1].any())]
    return AdditiveModel(parts, ranking, bool(search.found))


def _screened(scaled: np.ndarray, y: np.ndarray) -> np.ndarray:
    """All features, or of very many those most correlated with `y`: the fit's cost is cubic."""
    return np.sort(np.argsort(-np.abs((y - y.mean()) @ scaled), kind="stable")[:_MOST_LINES])


def _products(features: np.ndarray) -> tuple[Columns, np.ndarray]:
    """Squares too: unlike a spline, they keep curving where an arm has few rows."""
    a, b = (features[side] for side in np.triu_indices(len(features)))

    def columns(new: Inputs) -> np.ndarray:
        values = new.scaled.T[a]
        values *= new.scaled.T[b]
        return values.clip(-_LARGEST_PRODUCT, _LARGEST_PRODUCT, out=values)

    return columns, np.arange(len(a))


def _gaussian_kernel(
    train: Inputs, features: np.ndarray, sharpness: int, shuffled: np.ndarray
) -> tuple[Columns, np.ndarray]:
    """A Gaussian kernel on a few features, for smooth interactions of any shape."""
    rows = shuffled[: _LANDMARKS_PER_FEATURE * len(features) * sharpness]
    landmarks = train.scaled[np.ix_(rows, features)]
    values, count = gaussian_features(landmarks, sharpness / 2 / len(features))
    return lambda new: values(new.scaled[:, features]), np.zeros(count, int)
