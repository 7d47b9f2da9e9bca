"""A Bayesian ridge regression with one learned prior variance for each group of columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ahb.models.design import Design

# The hyperprior on a group's variance adds a sum of squares that is this share of its family's
# typical variance.
_PRIOR_SHARE = 0.25
# A group with fewer degrees of freedom is dropped, which saves most of the time.
_LEAST_USED = 0.06
# So is a single column with fewer than this, unless its penalty is still falling quickly.
_LEAST_USED_BY_COLUMN, _QUICK_FALL = 0.01, 1.2


class Family(NamedTuple):
    """Columns of one kind, one for each function of a block."""

    groups: np.ndarray  # those of a group share a penalty
    factors: np.ndarray  # what each is multiplied by: arms by columns
    prior: float
    doubt: float  # with more, a group needs more evidence to stay


class GroupRidge:
    """Columns can be added between rounds of learning. `kept` numbers those still in the fit."""

    def __init__(self, y: np.ndarray, arms: list[slice]) -> None:
        self.y, self.noise, self.added = y, 0.5, 0
        self.design, self.gram = Design.empty(arms), np.empty((0, 0))
        self.kept = self.groups = self.family_of = np.empty(0, int)
        self.prior = self.doubt = self.moment = self.coefficients = np.empty(0)
        self.root = np.empty((0, 0))  # root.T @ root is the inverse of the penalised gram matrix

    def add(self, block: np.ndarray, families: Sequence[Family]) -> None:
        """`block` is basis functions by rows."""
        functions = np.tile(np.arange(len(block)), len(families))
        factors = np.hstack([family.factors for family in families])
        self.design = self.design.extended(block, functions, factors)
        products = self.design.products_by_arm(block)[:, functions]
        new, old = np.einsum("ac,acd->cd", factors, products), len(self.gram)
        gram = np.empty((old + len(new), old + len(new)))
        gram[:old, :old], gram[old:], gram[:old, old:] = self.gram, new, new[:, :old].T
        moments = np.array([block[:, rows] @ self.y[rows] for rows in self.design.arms])
        self.gram = gram
        self.moment = np.append(self.moment, (moments[:, functions] * factors).sum(axis=0))
        for family in families:
            distinct, groups = np.unique(family.groups, return_inverse=True)
            self.kept = np.append(self.kept, self.added + np.arange(len(groups)))
            self.groups = np.append(self.groups, len(self.prior) + groups)
            self.family_of = np.append(self.family_of, np.full(len(distinct), self.added))
            self.prior = np.append(self.prior, np.full(len(distinct), family.prior))
            self.doubt = np.append(self.doubt, np.full(len(distinct), family.doubt))
            self.added += len(groups)

    def learn(self, rounds: int) -> None:
        """MacKay's evidence updates, drawn toward a small share of what is typical in a family.

        So a group that explains nothing is shrunk away without chasing noise.
        """
        total, count, live = self.y @ self.y, len(self.prior), np.arange(len(self.moment))
        family_sizes = np.maximum(np.bincount(self.family_of), 1)
        for _ in range(rounds):
            penalty, found = self._solve()
            each = np.maximum(1 - penalty * np.einsum("ij,ij->j", self.root, self.root), 0)
            used = np.bincount(self.groups, each, count)
            size = np.bincount(self.groups, found**2, count)
            logs = np.bincount(self.family_of, np.log(self.prior))
            typical = np.exp(logs / family_sizes)[self.family_of]
            prior = (size + _PRIOR_SHARE * self.doubt * typical) / (used + self.doubt)
            self.prior = prior.clip(1e-7, 1e2)
            left = total - found @ (self.moment + penalty * found)
            self.noise = max(left / max(len(self.y) - used.sum(), 1), 1e-4)
            is_falling = penalty > _QUICK_FALL * self.noise / self.prior[self.groups]
            stay = (used[self.groups] > _LEAST_USED) & (is_falling | (each > _LEAST_USED_BY_COLUMN))
            stay |= self.groups == 0  # so that there is a system to solve
            if not stay.all():
                live, self.groups, self.moment = live[stay], self.groups[stay], self.moment[stay]
                self.gram = self.gram.compress(stay, axis=0).compress(stay, axis=1)
        self.kept, self.design = self.kept[live], self.design.take(live)
        self.coefficients = self._solve()[1]

    def residuals(self) -> np.ndarray:
        return self.y - self.design.times(self.coefficients)

    def all_coefficients(self) -> np.ndarray:
        """For every column that was added: 0 if it was dropped."""
        return np.bincount(self.kept, self.coefficients, self.added)

    def _solve(self) -> tuple[np.ndarray, np.ndarray]:
        penalty, system = self.noise / self.prior[self.groups], self.gram.copy()
        system.flat[:: len(system) + 1] += penalty
        # The transpose is in Fortran's order, so LAPACK works in place.
        lower, failed = lapack.dpotrf(system.T, lower=1, overwrite_a=1)
        if failed:
            raise np.linalg.LinAlgError("The penalised gram matrix is not positive definite.")
        self.root = lapack.dtrtri(lower, lower=1, overwrite_c=1)[0]
        return penalty, self.root.T @ (self.root @ self.moment)
