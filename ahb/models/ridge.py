"""A Bayesian ridge regression with one learned prior variance for each group of columns."""

import numpy as np
from scipy.linalg import cholesky, lapack

# The hyperprior on a group's variance adds a sum of squares that is this share of its family's
# typical variance.
_PRIOR_SHARE = 0.25
# A group with fewer degrees of freedom is dropped, which saves most of the time.
_LEAST_USED = 0.06


class GroupRidge:
    """Columns can be added between rounds of learning. `kept` numbers those still in the fit."""

    def __init__(self, y: np.ndarray) -> None:
        self.y, self.noise, self.added = y, 0.5, 0
        self.design, self.gram = np.empty((len(y), 0), order="F"), np.empty((0, 0))
        self.kept = self.groups = self.family_of = np.empty(0, int)
        self.prior = self.doubt = self.coefficients = np.empty(0)
        self.root = np.empty((0, 0))  # root.T @ root is the inverse of the penalised gram matrix

    def add(self, columns: np.ndarray, groups: np.ndarray, prior: float, doubt: float) -> None:
        """One family. With more `doubt`, a group needs more evidence to stay."""
        distinct, groups = np.unique(groups, return_inverse=True)
        count, cross = len(distinct), self.design.T @ columns
        self.gram = np.block([[self.gram, cross], [cross.T, columns.T @ columns]])
        self.design = np.vstack([self.design.T, columns.T]).T
        self.kept = np.append(self.kept, self.added + np.arange(len(groups)))
        self.groups = np.append(self.groups, len(self.prior) + groups)
        self.family_of = np.append(self.family_of, np.full(count, self.added))
        self.prior = np.append(self.prior, np.full(count, prior))
        self.doubt = np.append(self.doubt, np.full(count, doubt))
        self.added += len(groups)

    def learn(self, rounds: int) -> None:
        """MacKay's evidence updates, drawn toward a small share of what is typical in a family.

        So a group that explains nothing is shrunk away without chasing noise.
        """
        moment, total, count = self.design.T @ self.y, self.y @ self.y, len(self.prior)
        live = np.arange(len(moment))
        for _ in range(rounds):
            penalty, found = self._solve(moment[live])
            used = np.maximum(1 - penalty * (self.root**2).sum(axis=0), 0)
            used = np.bincount(self.groups, used, count)
            size = np.bincount(self.groups, found**2, count)
            logs = np.bincount(self.family_of, np.log(self.prior))
            typical = np.exp(logs / np.maximum(np.bincount(self.family_of), 1))[self.family_of]
            self.prior = np.clip(
                (size + _PRIOR_SHARE * self.doubt * typical) / (used + self.doubt), 1e-7, 1e2
            )
            left = total - found @ (2 * moment[live] - self.gram @ found)
            self.noise = max(left / max(len(self.y) - used.sum(), 1), 1e-4)
            # The first group always stays, so that there is a system to solve.
            stay = (used[self.groups] > _LEAST_USED) | (self.groups == 0)
            if not stay.all():
                live, self.groups = live[stay], self.groups[stay]
                self.gram = self.gram[stay][:, stay]
        self.kept, self.design = self.kept[live], self.design[:, live]
        self.coefficients = self._solve(moment[live])[1]

    def residuals(self) -> np.ndarray:
        return self.y - self.design @ self.coefficients

    def all_coefficients(self) -> np.ndarray:
        """For every column that was added: 0 if it was dropped."""
        return np.bincount(self.kept, self.coefficients, self.added)

    def _solve(self, moment: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        penalty = self.noise / self.prior[self.groups]
        lower = cholesky(self.gram + np.diag(penalty), lower=True, check_finite=False)
        self.root = lapack.dtrtri(lower, lower=1)[0]
        return penalty, self.root.T @ (self.root @ moment)
