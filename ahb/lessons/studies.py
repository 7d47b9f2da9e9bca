"""Simulated tables as studies, and the truth about a fit of one."""

import numpy as np
import pandas as pd

from ahb.fit.fit import Fit
from ahb.roles import Roles


def simulated_roles(table: pd.DataFrame, hidden: str | None = None) -> Roles:
    return Roles("t", "y", tuple(c for c in table.columns if c.startswith("x") and c != hidden))


def truth(fit: Fit, column: str = "true_effect") -> np.ndarray:
    """A column of the simulated table, by the study's rows."""
    return fit.table[column].to_numpy()[fit.study.positions]


def plane(fit: Fit) -> np.ndarray:
    """Rows by the two covariates that the lessons draw."""
    return np.column_stack([fit.study.values("x1"), fit.study.values("x2")])


def chosen_unit(labels: np.ndarray, xy: np.ndarray, t: np.ndarray, label: object) -> int:
    """The row of the treated unit with this label, or else of the one nearest the middle."""
    named = np.flatnonzero(t & (labels.astype(str) == str(label)))
    from_middle = np.where(t, ((xy - 0.5) ** 2).sum(axis=1), np.inf)
    return int(named[0] if len(named) else from_middle.argmin())


def rmse(errors: np.ndarray) -> float:
    """Over the entries that are not NaN."""
    return float(np.sqrt(np.nanmean(errors**2)))
