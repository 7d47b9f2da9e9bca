"""A design matrix in which each column is a basis function times a factor for each arm.

A function's shared column and its difference are then stored and multiplied once, not twice.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

# Numbers too small for single precision are very slow to multiply.
_NEGLIGIBLE = 1e-12


def arm_slices(t: np.ndarray) -> list[slice]:
    """Where the controls and the treated lie once the rows are sorted by arm."""
    controls = len(t) - int(np.count_nonzero(t))
    return [slice(0, controls), slice(controls, len(t))]


@dataclass(frozen=True)
class Design:
    arms: list[slice]  # the rows are sorted by arm
    blocks: list[np.ndarray]  # each is basis functions by rows
    function_of: np.ndarray  # each column's, counted through the blocks
    factors: np.ndarray  # arms by columns

    @classmethod
    def empty(cls, arms: list[slice]) -> Self:
        return cls(arms, [], np.empty(0, int), np.empty((len(arms), 0)))

    def extended(self, block: np.ndarray, function_of: np.ndarray, factors: np.ndarray) -> "Design":
        function_of = np.append(self.function_of, sum(map(len, self.blocks)) + function_of)
        factors = np.hstack([self.factors, factors])
        return Design(self.arms, [*self.blocks, block], function_of, factors)

    def take(self, columns: np.ndarray) -> "Design":
        used, function_of = np.unique(self.function_of[columns], return_inverse=True)
        blocks, start = [], 0
        for block in self.blocks:
            own = used[slice(*used.searchsorted([start, start + len(block)]))] - start
            blocks.append(block if len(own) == len(block) else block[own])
            start += len(block)
        return Design(self.arms, blocks, function_of, self.factors[:, columns])

    def products_by_arm(self, lines: np.ndarray) -> np.ndarray:
        """`lines @ matrix` over each arm's rows: arms by lines by columns."""
        sums = [
            np.concatenate([lines[:, rows] @ block[:, rows].T for block in self.blocks], axis=1)
            for rows in self.arms
        ]
        return np.take(sums, self.function_of, axis=2) * self.factors[:, None]

    def times(self, other: np.ndarray) -> np.ndarray:
        """`matrix @ other`, in single precision."""
        functions = np.concatenate(self.blocks, dtype=np.float32)
        product = np.empty((self.arms[-1].stop, *other.shape[1:]), np.float32)
        is_its_own = self.function_of == np.arange(len(functions))[:, None]
        for rows, factors in zip(self.arms, self.factors, strict=True):
            summed = (is_its_own * factors) @ other
            summed[abs(summed) < _NEGLIGIBLE] = 0
            np.matmul(functions[:, rows].T, summed.astype(np.float32), out=product[rows])
        return product
