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
    """Products by rows."""
    values = np.ones((len(products), len(scaled)), np.float32)
    factors = {factor for each in products for factor in each}
    known = {factor: factor.of(scaled).astype(np.float32) for factor in factors}
    for line, each in zip(values, products, strict=True):
        for factor in each:
            line *= known[factor]
    return values
