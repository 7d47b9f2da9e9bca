"""`max_conditions` in branch and bound. `spent` marks the covariates that a node may restrict."""

import numpy as np

from ahb.boxes.compiler import helper
from ahb.boxes.faces import Faces
from ahb.boxes.problem import Problem


@helper
def _is_last(faces: Faces, f: int, step: int) -> bool:
    return faces.start[f] + step + 1 == faces.start[f + 1]


@helper
def apply_conditions(
    problem: Problem, faces: Faces, inner: np.ndarray, outer: np.ndarray, spent: np.ndarray
) -> bool:
    """Spend a condition where the outer box is not open. False if that is one too many."""
    for f, k in enumerate(faces.counts_for):
        if k >= 0 and not _is_last(faces, f, outer[f]):
            spent[k] = True
    room = problem.max_conditions
    for is_spent in spent:
        room -= is_spent
    if room == 0:
        for f, k in enumerate(faces.counts_for):
            if k >= 0 and not spent[k]:
                inner[f] = outer[f]
    return room >= 0


@helper
def excess_condition(
    problem: Problem, faces: Faces, inner: np.ndarray, spent: np.ndarray, restricted: np.ndarray
) -> int:
    """Where the inner box has too many conditions, the most important not yet spent; else -1."""
    restricted.fill(False)
    for f, k in enumerate(faces.counts_for):
        if k >= 0 and not _is_last(faces, f, inner[f]):
            restricted[k] = True
    count, chosen = 0, -1
    for k in range(len(spent)):
        count += restricted[k]
        leads = chosen < 0 or problem.importance[k] > problem.importance[chosen]
        if restricted[k] and not spent[k] and leads:
            chosen = k
    return chosen if count > problem.max_conditions else -1


@helper
def open_covariate(faces: Faces, inner: np.ndarray, outer: np.ndarray, covariate: int) -> None:
    """Keep the boxes that are open on it. There are none if the outer box has been cut there."""
    for f, k in enumerate(faces.counts_for):
        if k == covariate:
            inner[f] = outer[f]
