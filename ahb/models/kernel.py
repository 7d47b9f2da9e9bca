"""Columns on which a ridge regression is kernel regression, by Nyström's method."""

from collections.abc import Callable

import numpy as np

# Directions with a smaller eigenvalue come from landmarks that nearly coincide.
_LEAST_EIGENVALUE = 1e-5


def gaussian_features(
    landmarks: np.ndarray, gamma: float
) -> tuple[Callable[[np.ndarray], np.ndarray], int]:
    """For the kernel exp(-gamma * distance^2): a function to columns by rows, and their number.

    Unlike scikit-learn's `Nystroem`, it leaves out the empty directions, which cost the most in
    the regression, and it has no checks that take longer than the work.
    """

    def exponents(x: np.ndarray) -> np.ndarray:
        ones = np.ones(len(x))
        return with_squares @ np.array([*x.T, ones, (x**2).sum(axis=1)])

    ones = np.ones(len(landmarks))
    with_squares = gamma * np.column_stack([2 * landmarks, -(landmarks**2).sum(axis=1), -ones])
    eigenvalues, vectors = np.linalg.eigh(np.exp(exponents(landmarks)))
    used = eigenvalues > _LEAST_EIGENVALUE
    whitening = (vectors[:, used] / np.sqrt(eigenvalues[used])).T
    return lambda x: whitening @ np.exp(exponents(x), dtype=np.float32), len(whitening)
