"""A slow, obvious solver that tries every box, and small random problems for it."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from ahb.boxes.index import make_index
from ahb.boxes.problem import make_problem

VALUES_BY_COVARIATE_COUNT = {1: [150], 2: [80, 3], 3: [12, 6, 4], 4: [6, 4, 3, 3]}


@dataclass
class Small:
    x: np.ndarray
    is_category: np.ndarray
    points: np.ndarray
    t: np.ndarray
    min_matches: int
    max_width: np.ndarray
    gamma: float
    max_conditions: int | None = None

    def problem(self):
        index = make_index(self.x, self.is_category)
        limits = self.min_matches, self.max_width, self.max_conditions
        return make_problem(index, self.points, self.t, *limits)

    def costs(self, unit, gamma=None):
        return np.abs(self.points - self.points[unit]).sum(axis=1) - (gamma or self.gamma)

    def conditions(self, unit, k):
        """Every set of rows that a condition on covariate k can admit."""
        column, width = self.x[:, k], self.max_width[k]
        own, missing = column[unit], np.isnan(column)
        same = missing if np.isnan(own) else column == own
        values = np.unique(column[~missing])
        if self.is_category[k]:
            others = [rows for rows in [missing, *(column == v for v in values)] if not rows[unit]]
            sizes = range(len(others) + 1) if np.isinf(width) else [0]
            masks = [
                np.any([same, *some], axis=0) for n in sizes for some in combinations(others, n)
            ]
        elif np.isnan(own):
            masks = [same, np.ones_like(same)] if np.isinf(width) else [same]
        else:
            ends = product(values[values <= own], values[values >= own])
            masks = [
                (low <= column) & (column <= high) for low, high in ends if high - low <= width
            ]
            masks += [mask | missing for mask in masks if np.isinf(width)]
        return distinct_rows(np.array(masks))

    def groups(self, unit):
        """Every feasible group of the unit."""
        free = np.flatnonzero(np.isinf(self.max_width))
        left_open = max(len(free) - (self.max_conditions or len(free)), 0)
        found = []
        for opened in combinations(free, left_open):
            groups = np.ones((1, len(self.t)), bool)
            for k in sorted(set(range(self.x.shape[1])) - set(opened)):
                groups = groups[:, None] & self.conditions(unit, k)[None]
                groups = distinct_rows(groups.reshape(-1, len(self.t)))
            found.append(groups)
        groups = distinct_rows(np.concatenate(found))
        return groups[(groups & (self.t != self.t[unit])).sum(axis=1) >= self.min_matches]


def distinct_rows(masks):
    return np.array(list({mask.tobytes(): mask for mask in masks}.values()))


def random_problem(seed, limits=False, rows=None):
    """With `rows`, the covariates have fewer values between them, so that boxes stay countable."""
    rng = np.random.default_rng(seed)
    n, p = rng.integers(8, 26), rng.integers(1, 5)
    is_category = rng.random(p) < 0.3
    distinct = np.where(is_category, rng.integers(1, 5, p), rng.choice([2, 4, 7, 30], p))
    if rows:
        # Over 64 distinct values also take more than one word.
        n, distinct = rows, np.where(is_category, distinct, VALUES_BY_COVARIATE_COUNT[p])
    x = rng.integers(0, distinct, (n, p)) * np.where(is_category, 1, 0.1)
    x[rng.random((n, p)) < rng.choice([0, 0.2], p)] = np.nan
    points = rng.normal(size=(n, 3)) * [1, 1, rng.choice([0, 1])]
    if rng.random() < 0.4:
        points = points.round()
    t = rng.permutation(np.arange(n) < rng.integers(4, n - 3))
    max_width = np.full(p, np.inf)
    if limits:
        k = rng.permutation(p)[:2]
        max_width[k] = np.where(is_category[k], 0, rng.choice([0, 0.1, 0.3, 0.8], len(k)))
    gamma = float(rng.choice([0.3, 1, 2, 3.5]))
    return Small(x, is_category, points, t, int(rng.integers(1, 5)), max_width, gamma)
