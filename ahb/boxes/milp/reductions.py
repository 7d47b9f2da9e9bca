"""Making one unit's integer program smaller without losing its optimum."""

import numpy as np

from ahb.boxes.faces import Faces, allowed_rows, useful_rows
from ahb.boxes.index import hull, members
from ahb.boxes.problem import ROUNDING, Problem


def affordable_rows(problem: Problem, unit: int, gamma: float, best: float) -> np.ndarray:
    """The useful rows that a box as good as `best` can hold.

    Such a box pays for every costly row between the unit and the row, and earns at most all
    rewards that are still affordable. This shrinks an integer program a great deal.
    """
    rows = allowed_rows(problem, unit)
    cost = np.abs(problem.points - problem.points[unit]).sum(axis=1) - gamma
    rewards = np.minimum(cost, 0)
    best += ROUNDING * (gamma - rewards.sum())
    rows = useful_rows(problem, unit, gamma, rows, best)
    box, cumulative_cost = np.empty(problem.index.switch_start[-1], np.int32), np.empty(len(rows))
    for i, row in enumerate(rows):
        hull(problem.index, np.array([unit, row], np.int32), box)
        cumulative_cost[i] = np.maximum(cost[members(problem.index, box)], 0).sum()
    while not (keep := cumulative_cost + rewards[rows].sum() <= best).all():
        rows, cumulative_cost = rows[keep], cumulative_cost[keep]
    return rows


def reach_of(faces: Faces, box: np.ndarray) -> np.ndarray:
    """The last step of each face that lies within a box."""
    p = faces.face.shape[1]
    reach = np.zeros(len(box), np.int32)
    for f, bound in enumerate(box):
        stops = faces.bound_at[faces.start[f] + 1 : faces.start[f + 1]]
        reach[f] = np.count_nonzero(stops >= bound if f < p else stops <= bound)
    return reach
