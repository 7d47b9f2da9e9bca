"""The models' short cuts, against the plain matrices that they avoid."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from ahb.models.design import arm_slices
from ahb.models.gain import Gains
from ahb.models.kernel import gaussian_features
from ahb.models.knots import knot_gains
from ahb.models.ridge import Family, GroupRidge
from ahb.models.terms import DIFFERENCE, SHAPES, SHARED
from ahb.models.trees import trees_find_more

ROWS = 300


@pytest.fixture
def fitted():
    """A ridge regression on two blocks, its whole design matrix, and its features."""
    random = np.random.default_rng(0)
    x, t = random.normal(size=(6, ROWS)), np.arange(ROWS) >= 100
    y = x[0] + t * x[1] + (x[4] > 0.3) + random.normal(size=ROWS) / 2
    ridge, columns = GroupRidge(y, arm_slices(t)), []
    for block in (x[:3], x[3:]):
        modes = SHARED, DIFFERENCE
        ridge.add(block, [Family(np.arange(3), np.tile(m, (3, 1)).T, 0.1, 0.3) for m in modes])
        ridge.learn(6)
        columns += [block * np.take(mode, t.astype(int)) for mode in modes]
    return ridge, np.vstack(columns).T, x


def test_the_ridge_solves_the_plain_normal_equations(fitted):
    ridge, design, _ = fitted
    assert 3 <= len(ridge.kept) < design.shape[1]
    kept, penalty = design[:, ridge.kept], ridge.noise / ridge.prior[ridge.groups]
    expected = np.linalg.solve(kept.T @ kept + np.diag(penalty), kept.T @ ridge.y)
    np.testing.assert_allclose(ridge.coefficients, expected)
    residuals = ridge.y - design @ ridge.all_coefficients()
    np.testing.assert_allclose(ridge.residuals(), residuals, atol=1e-5)


def test_gains_from_sums_between_knots_are_those_of_the_columns(fitted):
    ridge, _, x = fitted
    gains, rest = Gains(ridge), np.maximum(x[2], 0)
    rows = np.flatnonzero(rest)
    knots = np.array([0.3, -1, x[4, rows[0]], 0.3, 1.5])  # out of order, on a value, and repeated
    expected = [gains.of(shape(x[4] - knots[:, None]) * rest) for shape in SHAPES.values()]
    found = knot_gains(gains, x[4, rows], rows, rest[rows], list(SHAPES), knots)
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-4)


def test_kernel_columns_give_the_kernel_and_skip_repeated_landmarks():
    landmarks = np.random.default_rng(0).normal(size=(12, 3))
    columns, count = gaussian_features(np.vstack([landmarks, landmarks]), 0.5)
    assert count == 12
    products = columns(landmarks).T @ columns(landmarks)
    np.testing.assert_allclose(products, rbf_kernel(landmarks, gamma=0.5), atol=1e-5)


def test_trees_are_tried_for_a_pattern_and_seldom_for_noise():
    found = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        x, noise = random.normal(size=(600, 4)), random.normal(size=600)
        assert trees_find_more(x, noise + (x[:, 0] + x[:, 1] > 0), seed)
        found.append(trees_find_more(x, noise, seed))
    assert sum(found) <= 4


def test_trees_get_the_benefit_of_the_doubt_where_a_few_rows_carry_the_residuals():
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(600, 4)), random.normal(size=600)
    noise[:4] = 50, -50, 50, -50
    assert all(trees_find_more(x, noise, seed) for seed in range(5))
