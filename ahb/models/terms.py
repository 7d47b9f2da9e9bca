"""Products of steps, hinges and lines: the sharp shapes that a smooth model blurs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

# Each is a function of a value's gap from the knot.
SHAPES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "line": lambda gap: gap,
    "above": lambda gap: gap > 0,
    "below": lambda gap: gap <= 0,
    "side": lambda gap: (gap > 0) - np.float32(0.5),
    "rise": lambda gap: np.maximum(gap, 0),
    "fall": lambda gap: np.minimum(gap, 0),
}
Arms = tuple[float, float]  # what a column is multiplied by in each arm
SHARED, DIFFERENCE = (1.0, 1.0), (-0.5, 0.5)


class Factor(NamedTuple):
    feature: int
    shape: str
    knot: float

    def of(self, scaled: np.ndarray) -> np.ndarray:
        return SHAPES[self.shape](scaled[:, self.feature] - self.knot)


Product = tuple[Factor, ...]


class Term(NamedTuple):
    factors: Product
    arms: Arms


def product_values(products: list[Product], scaled: np.ndarray) -> np.ndarray:
    values = np.ones((len(products), len(scaled)), np.float32)
    known = {factor: factor.of(scaled) for factor in {f for each in products for f in each}}
    for row, factors in zip(values, products, strict=True):
        for factor in factors:
            row *= known[factor]
    return values.T
