"""The steps of `fast` for one unit, recorded for teaching. Its own compiled functions take them."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from ahb.boxes.bits import copy, intersect, keep_common
from ahb.boxes.compiler import kernel
from ahb.boxes.fast import _grow, find_rewarding
from ahb.boxes.gamma import GammaRule
from ahb.boxes.index import hull, members, rows_inside, rows_meeting
from ahb.boxes.moves import Scratch, make_scratch, move_faces
from ahb.boxes.problem import Problem, limit_box
from ahb.boxes.references import by_reference
from ahb.boxes.solve import solve_one


class Step(NamedTuple):
    """`restart` is a box from another start or from polishing, which beat the one followed."""

    kind: Literal["unit", "grow", "move", "restart"]
    rows: np.ndarray
    bounds: np.ndarray  # covariates by low and high, which may lie beyond the rows' extremes
    face: tuple[int, int] | None = None  # the entry of `bounds` that moved, where only one did


def trace_fast(problem: Problem, unit: int, rule: GammaRule) -> list[Step]:
    """Greedy growth, then face moves, at the gamma that `fast` chose. The last box is `fast`'s.

    Steps that change no member are left out. A unit without a box has no steps.
    """
    solved = solve_one(problem, unit, rule)
    if not solved.has_box[0]:
        return []
    steps = [_step(problem, "unit", _hull_of(problem, np.array([unit])))]
    last = _step(problem, "restart", _hull_of(problem, solved.members(unit)))
    for step in (*follow_growth(problem, unit, float(solved.gamma[0])), last):
        if not np.array_equal(steps[-1].rows, step.rows):
            steps.append(step)
    return steps


def follow_growth(problem: Problem, unit: int, gamma: float) -> Iterator[Step]:
    """The first of the solver's starts, and its local search."""
    work = make_scratch(problem)
    box, p = np.zeros(problem.index.switch_start[-1], np.int32), len(work.order)
    # Growth stops at the first round with enough matches, so asking for fewer shows earlier rounds.
    for matches in range(problem.min_matches + 1):
        _start(problem._replace(min_matches=matches), work, unit, gamma, box)
        yield _step(problem, "grow", box)
    if (problem.t[members(problem.index, box)] != problem.t[unit]).sum() < problem.min_matches:
        return
    settled, turn = 0, 0
    while settled < p:
        k, before = int(work.order[turn % p]), box.copy()
        settled = 1 if _move(problem, work, unit, gamma, box, k) > 0 else settled + 1
        turn += 1
        # One call moves the covariate's switches, then its lower face, then its upper one.
        switched = box.copy()
        switched[[k, p + k]] = before[[k, p + k]]
        lowered = switched.copy()
        lowered[k] = box[k]
        yield _step(problem, "move", switched)
        if problem.index.codes[k, unit] < problem.index.ranks[k]:
            yield _step(problem, "move", lowered, (k, 0))
            yield _step(problem, "move", box, (k, 1))
        else:
            yield _step(problem, "move", box)


def _hull_of(problem: Problem, rows: np.ndarray) -> np.ndarray:
    box = np.empty(problem.index.switch_start[-1], np.int32)
    hull(problem.index, rows.astype(np.int32), box)
    return box


def _step(problem: Problem, kind: Any, box: np.ndarray, face: Any = None) -> Step:
    index, p = problem.index, len(problem.limited)
    ranks = box[: 2 * p].reshape(2, p).T
    bounds = np.where(
        ranks[:, :1] <= ranks[:, 1:], index.value[index.code_start[:p, None] + ranks], np.nan
    )
    return Step(kind, members(index, box), bounds, face)


@kernel
def _start(problem: Problem, work: Scratch, unit: int, gamma: float, box: np.ndarray) -> None:
    problem, work = by_reference(problem), by_reference(work)
    limit_box(problem, unit, box)
    rows_inside(problem.index, box, work.condition, work.allowed)
    intersect(work.allowed, problem.arms[1 - problem.t[unit]], work.candidates)
    find_rewarding(problem, work, unit, gamma)
    _grow(problem, work, unit, gamma, box)


@kernel
def _move(
    problem: Problem, work: Scratch, unit: int, gamma: float, box: np.ndarray, k: int
) -> float:
    problem, work = by_reference(problem), by_reference(work)
    copy(work.allowed, work.slab)
    for other in range(len(work.order)):
        rows_meeting(problem.index, box, other, work.meets[other])
        if other != k:
            keep_common(work.slab, work.meets[other])
    return move_faces(problem, work, unit, gamma, box, k)[1]
