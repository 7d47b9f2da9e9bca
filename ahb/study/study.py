"""A checked study: the rows that can be analysed, as arrays in an order fixed by their content."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ahb.frozen import Frozen
from ahb.pool import members
from ahb.roles import Roles
from ahb.study.estimand import ARM_NAMES, Estimand
from ahb.study.outcome import Outcome
from ahb.tables.columns import Column
from ahb.tables.covariate import Covariate
from ahb.tables.levels import is_no, is_yes
from ahb.tables.names import column_named


@dataclass(frozen=True)
class RowCount:
    """Rows at one stage of the flow, by arm. `neither` have no treatment, or a third level."""

    stage: str
    treated: int
    control: int
    neither: int = 0
    selective: bool = False  # the rows that remain do not stand for these

    @property
    def total(self) -> int:
        return self.treated + self.control + self.neither


@dataclass(frozen=True, eq=False)
class Study(Frozen):
    """Covariates are sorted by name, and rows by covariates, then arm, then outcome.

    So nothing computed from a study depends on the order of the table's rows or columns.
    """

    # With `treated`, `control` and a binary outcome's `event` filled in, and `cluster` decided.
    # That is still "auto" only where the clusters are sets of identical rows.
    roles: Roles
    estimand: Estimand
    covariates: tuple[Covariate, ...]
    x: np.ndarray  # float64, rows by covariates; NaN where missing
    t: np.ndarray  # bool
    outcome: Outcome
    positions: np.ndarray  # each row's position in the user's table
    left_out: tuple[RowCount, ...] = ()  # the table's other rows, by reason

    def __len__(self) -> int:
        return len(self.t)

    @property
    def names(self) -> list[str]:
        return [covariate.name for covariate in self.covariates]

    @property
    def clusters(self) -> np.ndarray | None:
        return self.outcome.clusters

    @property
    def sample_weights(self) -> np.ndarray:
        return self.outcome.sample_weights

    @property
    def unrepresented(self) -> dict[str, int]:
        """Focal units that were left out selectively, by reason."""
        arms, lost = self.estimand.focal_arms, (each for each in self.left_out if each.selective)
        counts = {c.stage: sum(c.treated if arm else c.control for arm in arms) for c in lost}
        return {stage: count for stage, count in counts.items() if count}

    @property
    def wanted(self) -> int:
        """How many units the estimand is about."""
        return int(self.estimand.is_focal(self.t).sum()) + sum(self.unrepresented.values())

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: k for k, name in enumerate(self.names)}

    def covariate(self, name: str) -> Covariate:
        return self.covariates[self._places[name]]

    def values(self, name: str) -> np.ndarray:
        return self.x[:, self._places[name]]

    def treatment_column(self, table: pd.DataFrame) -> tuple[Covariate, np.ndarray]:
        """The arms as a category of the user's own levels, which only `table` has for a pool."""
        roles, codes = self.roles, self.t.astype(float)
        levels = (*members(roles.control), *members(roles.treated))
        if roles.pools_levels:
            found = Column(column_named(table, roles.treatment)).role_levels()
            places = np.zeros(len(found))
            places[np.array([found.find(level) for level in levels])] = range(len(levels))
            codes = places[found.codes[self.positions]]
        return self.category(roles.treatment, tuple(map(str, levels))), codes

    def category(self, name: str, levels: tuple[str, ...]) -> Covariate:
        """The treatment or a two-valued outcome, with its labels."""
        labels = self.roles.level_labels(name, levels)
        return Covariate(name, "category", levels, self.roles.label(name), level_labels=labels)

    def arm_name(self, treated: bool) -> str:
        """The user's label for an arm, or else "Treated" or "Control"."""
        roles = self.roles
        label = roles.level_label(roles.treatment, roles.arm(treated))
        # A bare "Yes" in a legend does not say to what.
        return label if label and not (is_yes(label) or is_no(label)) else ARM_NAMES[treated]

    def described(self, outcome_levels: tuple[str, ...]) -> "Study":
        """With the roles' labels on its columns, and a format for each column's numbers."""
        roles, pairs = self.roles, zip(self.covariates, self.x.T, strict=True)
        outcome = replace(
            self.outcome,
            column_label=roles.label(roles.outcome),
            levels=outcome_levels,
            level_labels=roles.level_labels(roles.outcome, outcome_levels),
        )
        covariates = tuple(each.described(roles.label(each.name), values) for each, values in pairs)
        return replace(self, covariates=covariates, outcome=outcome)

    def count(self, stage: str, rows: np.ndarray) -> RowCount:
        """Count the rows of a mask by arm."""
        return RowCount(stage, int((rows & self.t).sum()), int((rows & ~self.t).sum()))

    def without(self, rows: np.ndarray, reason: str, selective: bool = False) -> "Study":
        """The study less the rows of a mask, which are counted under `reason`."""
        if not rows.any():
            return self
        keep = ~rows
        return replace(
            self,
            x=self.x[keep],
            t=self.t[keep],
            outcome=self.outcome.take(keep),
            positions=self.positions[keep],
            left_out=(*self.left_out, replace(self.count(reason, rows), selective=selective)),
        )
