"""What a further column would add to a fitted ridge regression, as a chi-squared statistic."""

import numpy as np
from scipy.sparse import csc_array

from ahb.models.ridge import GroupRidge

_PRIOR_VARIANCE = 1.0  # of the new coefficient
_ROUNDING = 1e-3  # of a column's size: single precision cannot tell a smaller part from none


class Gains:
    """The old coefficients are free to make room for the new column."""

    def __init__(self, ridge: GroupRidge) -> None:
        self.basis = ridge.design.times(ridge.root.T)
        self.residuals, self.noise = ridge.residuals().astype(np.float32), ridge.noise
        self.penalty = self.noise / _PRIOR_VARIANCE

    def from_sums(self, moment: np.ndarray, size: np.ndarray, explained: np.ndarray) -> np.ndarray:
        """From a column's product with the residuals, its square, and its square in the basis."""
        new = np.maximum(size - explained, 0) + _ROUNDING * size
        return moment**2 / (new + self.penalty) / self.noise

    def of(self, columns: np.ndarray) -> np.ndarray:
        """Each column is a line of `columns`."""
        return self.of_sums(columns, np.eye(len(columns)), np.vecdot(columns, columns))

    def of_sums(
        self, pieces: np.ndarray | csc_array, weights: np.ndarray, sizes: np.ndarray
    ) -> np.ndarray:
        """For the lines of `weights @ pieces`, whose squares are `sizes`, without forming them."""
        inside = weights @ (pieces @ self.basis)
        return self.from_sums(weights @ (pieces @ self.residuals), sizes, np.vecdot(inside, inside))

    def robust(self, column: np.ndarray) -> float:
        """Against the noise where the column acts, so that a few outliers earn no term."""
        new = self._unexplained(column)
        size = new @ column + 1e-6
        left = self.residuals - new * (column @ self.residuals) / size
        left /= np.maximum(1 - new**2 / size, _ROUNDING)  # each row's, had it been left out
        local = new**2 @ left**2 / (new @ new + 1e-9)
        return self.of(column[None])[0] * self.noise / max(self.noise, local)

    def include(self, column: np.ndarray) -> np.ndarray:
        """Returns the direction that the column adds to the basis."""
        new = self._unexplained(column)
        size = np.sqrt(max(new @ column, 0) + self.penalty, dtype=np.float32)
        self.residuals = self.residuals - new * (column @ self.residuals / size**2)
        self.basis = np.column_stack([self.basis, new / size])
        return new / size

    def _unexplained(self, column: np.ndarray) -> np.ndarray:
        return column - self.basis @ (column @ self.basis)
