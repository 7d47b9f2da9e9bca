"""How far the rows of a group are alike: a one-way analysis of variance."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc


class Sharing(NamedTuple):
    correlation: float  # between two rows of a group: the intraclass correlation
    p_value: float  # against groups that differ only by chance
    # How much of the groups' spread is also there between neighbours in their order. It is
    # about 1 if the order means nothing, and near 0 along a curve or a single step.
    roughness: float


NONE_SHARED = Sharing(0.0, 1.0, 0.0)


def sharing(values: np.ndarray, groups: np.ndarray, fitted: int = 1) -> Sharing:
    """`groups` are counted from 0. `fitted` counts the terms already fitted to their means."""
    sizes = np.bincount(groups)
    means = np.bincount(groups, values) / np.maximum(sizes, 1)
    left = ((values - means[groups]) ** 2).sum()
    sizes, means = sizes[sizes > 0], means[sizes > 0]
    rows, count = len(values), len(sizes)
    if count <= fitted or rows == count:
        return NONE_SHARED
    within, between = left / (rows - count), sizes @ (means - values.mean()) ** 2 / (count - fitted)
    signal = (between - within) * (count - 1) / (rows - sizes @ sizes / rows)
    if not signal > 0:
        return NONE_SHARED
    p_value = fdtrc(count - fitted, rows - count, between / within) if within else 0.0
    roughness = 1.0
    if count > 2:
        noise = within * np.convolve(1 / sizes, [1, 4, 1], "valid")
        bends = np.average(np.diff(means, 2) ** 2 - noise, weights=1 / (noise + 6 * signal) ** 2)
        roughness = bends / 6 / signal
    return Sharing(float(signal / (signal + within)), float(p_value), float(roughness))
