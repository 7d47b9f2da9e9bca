"""The move that looks at every covariate: take a further condition, or trade one for it."""

import numpy as np

from ahb.boxes.bits import copy, count_common, list_common
from ahb.boxes.compiler import allocating
from ahb.boxes.index import open_up, rows_inside
from ahb.boxes.moves import Scratch, move_faces
from ahb.boxes.problem import Problem, is_spare, objective, shorten

# A condition whose loss would multiply the group by more than this is not worth pricing.
_LARGEST_GROWTH = 3


@allocating
def exchange(problem: Problem, work: Scratch, unit: int, gamma: float, box: np.ndarray) -> bool:
    """Add the condition that gains most, and without room for it drop the one then missed least.

    The box stays feasible, but may be worse until its faces have moved. False if none gains.
    """
    index = problem.index
    room = shorten(problem, work.order, box)
    rows_inside(index, box, work.condition, work.slab)
    size, added, most_gain = count_common(work.slab, work.slab), -1, 0.0
    trial, longer = box.copy(), box.copy()
    for k in work.order:
        if is_spare(problem, box, k):
            copy(index.everyone, work.meets[k])
            gain = move_faces(problem, work, unit, gamma, trial, k)[1]
            if gain > most_gain:
                added, most_gain = k, gain
                copy(trial, longer)
            open_up(index, trial, k)
    if added < 0 or room > 0:
        copy(longer, box)
        return added >= 0
    lowest = np.inf
    for k in work.order:
        if problem.counted[k] and k != added and not is_spare(problem, longer, k):
            copy(longer, trial)
            open_up(index, trial, k)
            rows_inside(index, trial, work.condition, work.trial)
            if count_common(work.trial, work.trial) <= _LARGEST_GROWTH * size:
                count = list_common(work.trial, work.trial, work.rows)
                value = objective(problem.points, unit, gamma, work.rows[:count])
                if value < lowest:
                    lowest = value
                    copy(trial, box)
    return lowest < np.inf
