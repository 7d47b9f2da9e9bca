"""The steps of `fast` for one unit, recorded for teaching. Its own compiled functions take them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from ahb.boxes.bits import copy, intersect, keep_common
from ahb.boxes.compiler import kernel
from ahb.boxes.fast import _grow, find_rewarding
from ahb.boxes.grid import hull, members, select, select_all
from ahb.boxes.ladder import GammaRule
from ahb.boxes.moves import Scratch, _move_faces, make_scratch
from ahb.boxes.problem import Problem, limit_box
from ahb.boxes.solve import solve_one


class Step(NamedTuple):
    """`restart` is a box from another start or from polishing, which beat the one followed."""

    kind: Literal["unit", "grow", "move", "restart"]
    box: np.ndarray
    face: int | None = None  # the entry of the box that moved, where only one did


def trace_fast(problem: Problem, unit: int, rule: GammaRule) -> list[Step]:
    """Greedy growth, then face moves, at the gamma that `fast` chose. The last box is `fast`'s.

    Steps that change no member are left out. A unit without a box has no steps.
    """
    solved = solve_one(problem, unit, rule)
    if np.isinf(solved.objective[0]):
        return []
    alone = np.empty_like(solved.boxes[0])
    hull(problem.grid, np.array([unit], np.int32), alone)
    steps = [Step("unit", alone)]
    followed = follow_growth(problem, unit, float(solved.gamma[0]))
    for step in (*followed, Step("restart", solved.boxes[0])):
        rows = [members(problem.grid, box) for box in (steps[-1].box, step.box)]
        if not np.array_equal(*rows):
            steps.append(step)
    return steps


def follow_growth(problem: Problem, unit: int, gamma: float) -> Iterator[Step]:
    """The first of the solver's starts, and its local search."""
    work = make_scratch(problem, np.argsort(-problem.influence, kind="stable"))
    box, p = np.zeros(problem.grid.switch_start[-1], np.int32), len(work.order)
    # Growth stops at the first round with enough matches, so asking for fewer shows earlier rounds.
    for matches in range(problem.min_matches + 1):
        _start(problem._replace(min_matches=matches), work, unit, gamma, box)
        yield Step("grow", box.copy())
    if (problem.t[members(problem.grid, box)] != problem.t[unit]).sum() < problem.min_matches:
        return
    settled, turn = 0, 0
    while settled < p:
        k, before = int(work.order[turn % p]), box.copy()
        settled, turn = (
            1 if _move(problem, work, unit, gamma, box, k) > 0 else settled + 1,
            turn + 1,
        )
        # One call moves the covariate's switches, then its lower face, then its upper one.
        switched = box.copy()
        switched[[k, p + k]] = before[[k, p + k]]
        lowered = switched.copy()
        lowered[k] = box[k]
        yield Step("move", switched)
        if problem.grid.codes[k, unit] < problem.grid.ranks[k]:
            yield Step("move", lowered, k)
            yield Step("move", box.copy(), p + k)
        else:
            yield Step("move", box.copy())


@kernel
def _start(problem: Problem, work: Scratch, unit: int, gamma: float, box: np.ndarray) -> None:
    limit_box(problem, unit, box)
    select_all(problem.grid, box, work.spare, work.allowed)
    intersect(work.allowed, problem.arms[1 - problem.t[unit]], work.candidates)
    find_rewarding(problem, work, unit, gamma)
    _grow(problem, work, unit, gamma, box)


@kernel
def _move(
    problem: Problem, work: Scratch, unit: int, gamma: float, box: np.ndarray, k: int
) -> float:
    copy(work.allowed, work.slab)
    for other in range(len(work.order)):
        select(problem.grid, box, other, work.meets[other])
        if other != k:
            keep_common(work.slab, work.meets[other])
    return _move_faces(problem, work, unit, gamma, box, k)[1]
