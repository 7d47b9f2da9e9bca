"""One unit's match: its box, its group and its effect."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ahb.boxes.grid import Grid, members
from ahb.boxes.ladder import Solved
from ahb.boxes.solve import solve_one
from ahb.effects.units import unit_effects
from ahb.errors import InputError
from ahb.fit.box import Box, describe_box
from ahb.fit.distance import gamma_rule
from ahb.fit.fit import Fit
from ahb.models.predict import Predictions
from ahb.tables.study import Study

UNIT_COLUMNS = (
    *("cate", "cate_raw", "correction", "clipping", "se", "low", "high", "n_treated", "n_control"),
    *("mean_y_treated", "mean_y_control", "f1", "mean_f1_treated", "f0", "mean_f0_control"),
    *("gamma", "objective", "optimal", "gap", "poor_overlap"),
)


@dataclass(frozen=True)
class UnitMatch:
    row: int
    box: Box
    members: np.ndarray  # rows, the unit's own among them
    effect: pd.Series  # its line of `Fit.units`
    in_average: bool  # false for a unit whose box was solved on demand


def unit_match(fit: Fit, row: int) -> UnitMatch:
    """A focal unit's box comes from the run. Any other's is solved now, with `fast`."""
    in_average = row in fit.units.index
    if in_average:
        bounds, effect = fit.boxes[fit.units.index.get_loc(row)], fit.units.loc[row]
    else:
        solved = solve_one(fit.problem, row, gamma_rule(fit.scale, fit.settings))
        if np.isinf(solved.objective[0]):
            raise InputError(
                f"Unit {fit.labels[row]} has no box: none within the limits holds "
                f"{fit.settings.min_matches} units of the other arm."
            )
        rows, bounds = np.array([row]), solved.boxes[0]
        table = unit_table(fit.study, fit.predictions, fit.grid, rows, solved, fit.settings.adjust)
        effect = table.loc[row]
    rows = members(fit.grid, bounds)
    return UnitMatch(row, describe_box(fit.study, rows), rows, effect, in_average)


def unit_table(
    study: Study,
    predictions: Predictions,
    grid: Grid,
    rows: np.ndarray,
    solved: Solved,
    adjust: bool,
) -> pd.DataFrame:
    """Effects, and what the solver found. `gap` is the most by which a box could be better."""
    return unit_effects(study, predictions, grid, rows, solved.boxes, adjust).assign(
        gamma=solved.gamma,
        objective=solved.objective,
        optimal=solved.bound == solved.objective,
        gap=solved.objective - solved.bound,
        poor_overlap=outside_overlap(study, predictions)[rows],
    )


def outside_overlap(study: Study, predictions: Predictions) -> np.ndarray:
    """Which rows have a logit outside the other arm's range."""
    logit, outside = predictions.logit, np.zeros(len(study), bool)
    for arm in (study.t, ~study.t):
        outside[arm] = (logit[arm] < logit[~arm].min()) | (logit[arm] > logit[~arm].max())
    return outside
