"""The `exact` solver: depth-first branch and bound over the faces' steps.

A node is all boxes between an inner and an outer one. Its bound starts from the inner box's sum
and is then separable by face. A costly row that waits on one face only is charged to that face;
a rewarding row is credited to one of the faces that it waits on; each face then takes its best
step. The same curves show steps that cannot beat the best box, and those are cut off.

Under `max_conditions`, a covariate on which the outer box is not open has *spent* a condition.
A node that has spent them all opens the rest.
"""

from typing import NamedTuple

import numpy as np

from ahb.boxes.bits import copy, unsigned
from ahb.boxes.compiler import helper, inlined, kernel
from ahb.boxes.conditions import apply_conditions, excess_condition, open_covariate
from ahb.boxes.faces import Faces, allowed_rows, box_at, make_faces, useful_rows
from ahb.boxes.ladder import Solved
from ahb.boxes.problem import Problem
from ahb.boxes.references import by_reference

# A node counts once more for each of this many rows that it reads, so that a budget of nodes
# means about the same work on any table.
ROWS_PER_NODE = 100
_DEEPEST = 4096
_ROUNDING = 1e-10  # as a share of the objective's size
_WORTH_BOUNDING_AGAIN = 1 / 8  # the share of a face's steps that must have been cut off


class _Tables(NamedTuple):
    open_rows: np.ndarray  # a node's undecided rows come first, so a child's are among them
    charge: np.ndarray  # per step: the costly rows' cost, summed outward
    credit: np.ndarray  # per step: the rewards credited to it
    curve: np.ndarray  # per step: the charge and the credits up to it
    waiting_at: np.ndarray  # per step: the reward, or the matches, that wait on it
    waiting: np.ndarray  # per face: the sum of that
    farthest: np.ndarray  # per face: the last step that a row worth having needs
    best_change: np.ndarray  # per face: the lowest point of its curve
    restricted: np.ndarray  # per covariate: the inner box is not open on it


def solve_exact(problem: Problem, focal: np.ndarray, start: Solved, max_nodes: int) -> Solved:
    """Prove or improve the boxes in `start`, at their own gammas."""
    out = Solved(*(array.copy() for array in start))
    _solve_each(problem, focal.astype(np.int64), max_nodes, out)
    return out


@kernel
def tolerance(gamma: float, bound: float) -> float:
    """Objectives closer than this differ by rounding alone."""
    return _ROUNDING * (gamma + abs(bound))


@kernel
def _solve_each(problem: Problem, focal: np.ndarray, max_nodes: int, out: Solved) -> None:
    problem = by_reference(problem)
    for u, unit in enumerate(focal):
        gamma, best, bound = out.gamma[u], out.objective[u], out.bound[u]
        margin = tolerance(gamma, bound)
        if bound == np.inf or best <= bound + margin:
            continue
        useful = useful_rows(problem, unit, gamma, allowed_rows(problem, unit), best)
        faces = make_faces(problem, unit, gamma, useful)
        reach = np.zeros(len(faces.opposite), np.int32)
        found, proven = _branch_and_bound(problem, faces, best, margin, max_nodes, reach)
        if found < best:
            box_at(problem, unit, faces, reach, out.boxes[u])
        out.objective[u], out.bound[u] = found, max(bound, proven)


@inlined
def _branch_and_bound(
    problem: Problem, faces: Faces, best: float, margin: float, max_nodes: int, reach: np.ndarray
) -> tuple[float, float]:
    """The best objective and a lower bound. A box better than `best` is written to `reach`."""
    count, steps, min_matches = len(reach), faces.start[-1], problem.min_matches
    tables = _Tables(
        np.arange(len(faces.cost)),
        np.zeros(steps),
        np.zeros(steps),
        np.zeros(steps),
        np.zeros(steps),
        np.zeros(count),
        np.zeros(count, np.int32),
        np.zeros(count),
        np.zeros(len(problem.counted), np.bool_),
    )
    # Each branch fixes a step or a condition, so the depth is bounded; and each level costs a node.
    room = min(steps + len(problem.counted), max_nodes, _DEEPEST) + 2
    inners, outers = np.zeros((room, count), np.int32), np.zeros((room, count), np.int32)
    sums, bounds = np.zeros(room), np.full(room, -np.inf)
    matches, undecided = np.zeros(room, np.int64), np.zeros(room, np.int64)
    spents = np.zeros((room, len(problem.counted)), np.bool_)
    for f in range(count):
        outers[0, f] = faces.start[f + 1] - faces.start[f] - 1
    undecided[0] = len(faces.cost)

    top, work = 0, 0
    while 0 <= top < room - 1 and work < max_nodes * ROWS_PER_NODE:
        inner, outer, spent = inners[top], outers[top], spents[top]
        if (
            bounds[top] >= best - margin
            or not _apply_widths(faces, inner, outer)
            or not apply_conditions(problem, faces, inner, outer, spent)
        ):
            top -= 1
            continue
        work += ROWS_PER_NODE + undecided[top]
        rows, gained, joined, possible = _filter_undecided(
            faces, tables, inner, outer, undecided[top]
        )
        undecided[top] = rows
        sums[top] += gained
        matches[top] += joined
        feasible = matches[top] >= min_matches
        excess = excess_condition(problem, faces, inner, spent, tables.restricted)
        if feasible and excess < 0 and sums[top] < best - margin:
            best = sums[top]
            copy(inner, reach)
        if matches[top] + possible < min_matches:
            top -= 1
            continue
        bound = sums[top] + _bound_change(faces, tables, inner, outer, rows)
        bounds[top] = max(bounds[top], bound)
        slack = best - margin - bound
        if slack <= 0:
            top -= 1
            continue
        if _cut_steps(faces, tables, inner, outer, spent, rows, slack, feasible):
            continue
        face, step = _choose_branch(faces, tables, inner, outer, rows, feasible)
        if face < 0 and excess < 0:
            top -= 1
            continue
        copy(inner, inners[top + 1])
        copy(outer, outers[top + 1])
        sums[top + 1], bounds[top + 1] = sums[top], bounds[top]
        matches[top + 1], undecided[top + 1] = matches[top], rows
        copy(spent, spents[top + 1])
        if face >= 0:
            outer[face], inners[top + 1, face] = step - 1, step
        else:
            spents[top + 1, excess] = True
            open_covariate(faces, inner, outer, excess)
        top += 1

    lowest = best
    for level in range(top + 1):
        lowest = min(lowest, bounds[level])
    return best, lowest


@helper
def _apply_widths(faces: Faces, inner: np.ndarray, outer: np.ndarray) -> bool:
    """Draw the outer box in to the largest widths; false if the inner box breaks one."""
    for f, other in enumerate(faces.opposite):
        if other >= 0:
            outer[other] = min(outer[other], faces.opposite_limit[faces.start[f] + inner[f]])
            if outer[other] < inner[other]:
                return False
    return True


@helper
def _filter_undecided(
    faces: Faces, tables: _Tables, inner: np.ndarray, outer: np.ndarray, count: int
) -> tuple[int, float, int, int]:
    """Move the rows that are still undecided to the front, and charge the costly ones.

    Returns their number, the cost and the matches of the rows now inside, and the matches left.
    """
    face, step, cost, start = faces.face, faces.step, faces.cost, faces.start
    rows, charge = tables.open_rows, tables.charge
    for f in range(len(inner)):
        for slot in range(start[f] + inner[f], start[f] + outer[f] + 1):
            charge[unsigned(slot)], tables.credit[unsigned(slot)] = 0.0, 0.0
    kept, gained, joined, possible = 0, 0.0, 0, 0
    for i in range(count):
        row = unsigned(rows[i])
        waits, beyond, slot = 0, False, 0
        for k in range(face.shape[1]):
            own, needed = face[row, k], step[row, k]
            waiting = needed > inner[own]
            waits += waiting
            slot += waiting * (start[own] + needed)
            beyond |= needed > outer[own]
        if beyond:
            continue
        if waits == 0:
            gained, joined = gained + cost[row], joined + faces.is_match[row]
            continue
        charge[unsigned(slot * (waits == 1))] += max(cost[row], 0.0) * (waits == 1)
        possible += faces.is_match[row]
        rows[i], rows[unsigned(kept)] = rows[unsigned(kept)], row
        kept += 1
    for f in range(len(inner)):
        total = 0.0
        for slot in range(start[f] + inner[f], start[f] + outer[f] + 1):
            total += charge[unsigned(slot)]
            charge[unsigned(slot)] = total
    return kept, gained, joined, possible


@helper
def _bound_change(
    faces: Faces, tables: _Tables, inner: np.ndarray, outer: np.ndarray, count: int
) -> float:
    """The most that growing the inner box can lower its sum. It also fills in `curve`."""
    face, step, start, charge = faces.face, faces.step, faces.start, tables.charge
    for i in range(count):
        row = unsigned(tables.open_rows[i])
        if faces.cost[row] < 0:
            # Credit the row to the face that pays most to reach it.
            most_charged, chosen = -1.0, 0
            for k in range(face.shape[1]):
                slot = start[face[row, k]] + step[row, k]
                charged = charge[unsigned(slot)] if step[row, k] > inner[face[row, k]] else -1.0
                chosen = slot if charged > most_charged else chosen
                most_charged = max(most_charged, charged)
            tables.credit[unsigned(chosen)] += faces.cost[row]
    total = 0.0
    for f in range(len(inner)):
        earned, lowest = 0.0, 0.0
        tables.curve[start[f] + inner[f]] = 0.0
        for place in range(start[f] + inner[f] + 1, start[f] + outer[f] + 1):
            slot = unsigned(place)
            earned += tables.credit[slot]
            tables.curve[slot] = charge[slot] + earned
            lowest = min(lowest, tables.curve[slot])
        tables.best_change[f] = lowest
        total += lowest
    return total


@helper
def _cut_steps(
    faces: Faces,
    tables: _Tables,
    inner: np.ndarray,
    outer: np.ndarray,
    spent: np.ndarray,
    count: int,
    slack: float,
    feasible: bool,
) -> bool:
    """Narrow the node to the steps that can win. True if it should then be bounded afresh."""
    face, step, farthest = faces.face, faces.step, tables.farthest
    again = False
    for f in range(len(inner)):
        curve, ceiling = tables.curve[faces.start[f] :], tables.best_change[f] + slack
        first, last = inner[f], outer[f]
        while first < last and curve[first] >= ceiling:
            first += 1
        while last > first and curve[last] >= ceiling:
            last -= 1
        again |= first > inner[f] or outer[f] - last > _WORTH_BOUNDING_AGAIN * (outer[f] - inner[f])
        inner[f], outer[f], farthest[f] = first, last, first
    for i in range(count):
        row = unsigned(tables.open_rows[i])
        if faces.cost[row] < 0 or (faces.is_match[row] and not feasible):
            for k in range(face.shape[1]):
                farthest[face[row, k]] = max(farthest[face[row, k]], step[row, k])
    for f, k in enumerate(faces.counts_for):
        if k < 0 or spent[k]:  # any other may have to open, whatever that lets in
            outer[f] = min(outer[f], farthest[f])
    return again


@helper
def _choose_branch(
    faces: Faces, tables: _Tables, inner: np.ndarray, outer: np.ndarray, count: int, feasible: bool
) -> tuple[int, int]:
    """The face that most reward waits on, and its median step; face -1 if none can move.

    While matches are lacking and no reward is left, the costly matches decide instead.
    """
    face, step, start = faces.face, faces.step, faces.start
    waiting, waiting_at = tables.waiting, tables.waiting_at
    for on_matches in range(1 if feasible else 2):
        for f in range(len(inner)):
            waiting[f] = 0.0
            for slot in range(start[f] + inner[f], start[f] + outer[f] + 1):
                waiting_at[unsigned(slot)] = 0.0
        for i in range(count):
            row = unsigned(tables.open_rows[i])
            amount = float(faces.is_match[row]) if on_matches else -faces.cost[row]
            if amount > 0:
                for k in range(face.shape[1]):
                    own = face[row, k]
                    waits = amount * ((inner[own] < step[row, k]) & (step[row, k] <= outer[own]))
                    waiting[own] += waits
                    waiting_at[unsigned(start[own] + step[row, k])] += waits
        f = int(np.argmax(waiting))
        if waiting[f] > 0:
            median, passed = inner[f], 0.0
            while median < outer[f] and passed < waiting[f] / 2:
                median += 1
                passed += waiting_at[start[f] + median]
            return f, median
    return -1, 0
