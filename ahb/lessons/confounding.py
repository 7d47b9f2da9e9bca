"""Steps 1 and 2: how far the naive difference is from the truth, and what near twins give."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ahb.lessons.studies import chosen_unit
from ahb.simulation import simulate

STRENGTHS = (0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0)
SAMPLE_SIZE = 400
COUNTS = (1, 2, 5, 10, 20, 50, 100)
STRENGTH = 1.5


@dataclass(frozen=True)
class Confounded:
    strength: float
    table: pd.DataFrame  # with `unseen`, the outcome under the other treatment
    naive: float
    att: float
    head_start: float  # the difference between the arms had nobody been treated


def confounded(strength: float) -> Confounded:
    table = simulate("linear", SAMPLE_SIZE, confounding=strength, irrelevant=0)
    t, y, effect = table["t"] == 1, table["y"], table["true_effect"]
    untreated = y - t * effect
    return Confounded(
        strength=strength,
        table=table.assign(unseen=untreated + ~t * effect),
        naive=float(y[t].mean() - y[~t].mean()),
        att=float(effect[t].mean()),
        head_start=float(untreated[t].mean() - untreated[~t].mean()),
    )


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
