"""Step 2: a treated unit, its nearest controls, and the subtraction."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ahb.lessons.confounding import Confounded, confounded
from ahb.lessons.studies import chosen_unit

COUNTS = (1, 2, 5, 10, 20, 50, 100)
STRENGTH = 1.5


@dataclass(frozen=True)
class Twins:
    study: Confounded
    unit: int
    twins: np.ndarray  # rows of the study's table
    outcome: float
    twins_mean: float
    true_effect: float
    average: float  # of the same subtraction over all treated units

    @property
    def difference(self) -> float:
        return self.outcome - self.twins_mean


def nearest_twins(label: object, count: int) -> Twins:
    study = confounded(STRENGTH)
    table = study.table
    xy, t, y = table[["x1", "x2"]].to_numpy(), table["t"].to_numpy() == 1, table["y"].to_numpy()
    unit, controls = chosen_unit(table.index.to_numpy(), xy, t, label), np.flatnonzero(~t)
    nearest = controls[KDTree(xy[controls]).query(xy, k=range(1, count + 1))[1]]
    means = y[nearest].mean(axis=1)
    return Twins(
        study=study,
        unit=unit,
        twins=nearest[unit],
        outcome=float(y[unit]),
        twins_mean=float(means[unit]),
        true_effect=float(table["true_effect"][unit]),
        average=float((y - means)[t].mean()),
    )
