"""One unit's problem in the form that `exact` and `milp` share.

Each face moves outward from the unit in *steps*; a switch is a face with one step. On each
covariate a row needs one face to reach one step, and it is inside when all of them do.
Faces are numbered as the entries of a box. A covariate that counts toward `max_conditions` is
open when all its faces stand at their last steps.
"""

from typing import NamedTuple

import numpy as np

from ahb.boxes.compiler import allocating, kernel
from ahb.boxes.index import hull, members, open_up
from ahb.boxes.problem import Problem, distance, limit_box, too_wide


class Faces(NamedTuple):
    face: np.ndarray  # rows by covariates
    step: np.ndarray  # rows by covariates; 0 where the row has the unit's own value
    cost: np.ndarray  # per row: its term in the objective
    is_match: np.ndarray  # per row: 1 in the other arm
    start: np.ndarray  # where each face's steps, from 0, begin in the two arrays below
    bound_at: np.ndarray  # the face's entry in a box when it stands at this step
    opposite_limit: np.ndarray  # the last step that the opposite face may then take
    opposite: np.ndarray  # per face: the other face of a covariate with a largest width, or -1
    counts_for: np.ndarray  # per face: its covariate, or -1 if that does not count as a condition


@kernel
def allowed_box(problem: Problem, unit: int) -> np.ndarray:
    box = np.empty(problem.index.switch_start[-1], np.int32)
    limit_box(problem, unit, box)
    return box


@kernel
def allowed_rows(problem: Problem, unit: int) -> np.ndarray:
    return members(problem.index, allowed_box(problem, unit))


@kernel
def useful_rows(
    problem: Problem, unit: int, gamma: float, rows: np.ndarray, best: float
) -> np.ndarray:
    """The rows that a face may have to stand on: rewarding ones, and affordable matches.

    Tightening a box to these loses only costly rows that it does not need. A match is affordable
    if a box with it and with every reward would still reach the objective `best`.
    """
    slack = best
    for row in rows:
        slack -= min(distance(problem.points, unit, row) - gamma, 0.0)
    useful, count = np.empty_like(rows), 0
    for row in rows:
        cost = distance(problem.points, unit, row) - gamma
        useful[count] = row
        count += cost < 0 or (problem.t[row] != problem.t[unit] and cost <= slack)
    return useful[:count]


@kernel
def make_faces(problem: Problem, unit: int, gamma: float, useful: np.ndarray) -> Faces:
    """Faces that stop at the useful rows, and every row that they can reach."""
    index = problem.index
    p, faces = len(index.ranks), index.switch_start[-1]
    outer, own_box = np.empty(faces, np.int32), np.empty(faces, np.int32)
    hull(index, useful, outer)
    hull(index, np.full(1, unit, np.int32), own_box)
    is_stop = np.zeros(len(index.value), np.bool_)
    counts_for = np.full(faces, -1, np.int32)
    for k in range(p):
        for row in useful:
            is_stop[index.code_start[k] + index.codes[k, row]] = True
        if index.codes[k, unit] >= index.ranks[k] and outer[k] <= outer[p + k]:
            outer[k], outer[p + k] = 0, index.ranks[k] - 1
        if problem.counted[k]:
            open_up(index, outer, k)
            is_stop[index.code_start[k]] = True
            is_stop[index.code_start[k] + max(index.ranks[k] - 1, 0)] = True
            counts_for[k], counts_for[p + k] = k, k
            for f in range(index.switch_start[k], index.switch_start[k + 1]):
                counts_for[f] = k

    face_of, step_of = np.zeros(len(index.value), np.int32), np.zeros(len(index.value), np.int32)
    start = np.zeros(faces + 1, np.int64)
    bound_at = np.empty(len(index.value) + 2 * faces, np.int32)
    k = 0
    for f in range(faces):
        bound_at[start[f]], steps = own_box[f], 0
        if f >= 2 * p:
            while f >= index.switch_start[k + 1]:
                k += 1
            slot = index.code_start[k] + index.ranks[k] + f - index.switch_start[k]
            steps = outer[f] - own_box[f]
            face_of[slot], step_of[slot], bound_at[start[f] + 1] = f, steps, 1
        else:
            first = index.code_start[f % p]
            own = index.codes[f % p, unit]
            ranks = index.ranks[f % p]
            if own < ranks:
                direction = -1 if f < p else 1
                for code in range(own + direction, outer[f] + direction, direction):
                    face_of[first + code], step_of[first + code] = f, steps + 1
                    bound_at[start[f] + steps + 1] = code
                    steps += is_stop[first + code]
            elif f >= p and outer[f] >= 0:
                # The unit's value is missing: one step of the upper face admits every rank.
                for code in range(ranks):
                    face_of[first + code], step_of[first + code] = f, 1
                bound_at[start[f] + 1], steps = ranks - 1, 1
        start[f + 1] = start[f] + steps + 1

    rows = members(index, outer)
    face, step = np.empty((len(rows), p), np.uint32), np.empty((len(rows), p), np.int32)
    cost, is_match = np.empty(len(rows)), np.empty(len(rows), np.int32)
    for j, row in enumerate(rows):
        cost[j] = distance(problem.points, unit, row) - gamma
        is_match[j] = problem.t[row] ^ problem.t[unit]
        for k in range(p):
            slot = index.code_start[k] + index.codes[k, row]
            face[j, k], step[j, k] = face_of[slot], step_of[slot]
    opposite_limit, opposite = _width_limits(problem, start, bound_at)
    return Faces(face, step, cost, is_match, start, bound_at, opposite_limit, opposite, counts_for)


@allocating
def _width_limits(
    problem: Problem, start: np.ndarray, bound_at: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    p = len(problem.limited)
    limit, opposite = np.zeros(start[-1], np.int32), np.full(len(start) - 1, -1, np.int32)
    for f in range(2 * p):
        if problem.limited[f % p]:
            other = opposite[f] = (f + p) % (2 * p)
            last = start[other + 1] - 1
            for slot in range(start[f], start[f + 1]):
                while last > start[other]:
                    ends = bound_at[slot], bound_at[last]
                    if not too_wide(problem, f % p, min(ends), max(ends)):
                        break
                    last -= 1
                limit[slot] = last - start[other]
    return limit, opposite


@kernel
def box_at(problem: Problem, unit: int, faces: Faces, reach: np.ndarray, out: np.ndarray) -> None:
    """The box whose faces stand at the steps `reach`."""
    index = problem.index
    for f in range(len(out)):
        out[f] = faces.bound_at[faces.start[f] + reach[f]]
    for k in range(len(index.ranks)):
        if index.codes[k, unit] >= index.ranks[k]:
            out[k] = 0
