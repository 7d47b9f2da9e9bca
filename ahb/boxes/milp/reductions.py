"""Making one unit's integer program smaller without losing its optimum.

None of these branches. Each drops only boxes that break a limit, that are worse than the known box,
or that another remaining box equals or beats. What one drops lets the others drop more.
"""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ahb.boxes.milp.program import Program

# A solver takes a fraction of a second over this many rows. Reducing on would often settle the box,
# and whoever chooses `milp` wants the solver's proof.
FEW_ROWS = 400
_PAIRS_AT_ONCE = 1_000_000


def reduce_program(program: Program, deadline: float) -> Program:
    """Reduce until few rows are left, nothing changes, or `time.monotonic` passes the deadline."""
    while True:
        before = _size(program)
        for reduction in (_drop_hopeless_stops, _drop_stops_too_far, _drop_stops_too_near):
            if 0 < len(program.cost) <= FEW_ROWS or time.monotonic() > deadline:
                return program
            program = reduction(program)
        if _size(program) == before:
            program = _bar_unaffordable_rows(program, deadline)  # by far the slowest
        if _size(program) == before:
            return program


def _size(program: Program) -> int:
    return len(program.face) + len(program.cost) + int(np.count_nonzero(program.cost < 0))


def _drop_hopeless_stops(program: Program) -> Program:
    """Those that break a limit, or whose sure costs and lost rewards exceed the slack."""
    face, faces = program.face, program.faces
    paid = _up_to(program, np.maximum(program.cost, 0) * _has_one_need(program))
    lost = _beyond(program, np.maximum(-program.cost, 0))
    kept = paid + lost <= program.slack
    kept &= program.matches.sum() - _beyond(program, program.matches) >= program.lacking
    opposite = faces.opposite[face]
    kept &= (opposite < 0) | (program.opposite_limit >= program.first[opposite])
    if len(program.spent) == program.max_conditions:
        kept &= ~program.may_open[face] | (np.arange(len(face)) == program.last[face])
    return program.keeping(kept)


def _drop_stops_too_far(program: Program) -> Program:
    """Those whose sure costs, since a nearer stop, match all rewards that they might bring."""
    counted = (program.cost < 0) | _has_one_need(program)
    at_best = _up_to(program, program.cost * counted)
    if program.lacking:  # any match may be needed, so compare only neighbours with none between
        nearer = np.where(_at(program, program.matches) > 0, np.inf, np.roll(at_best, 1))
    else:
        nearer = np.roll(_accumulate(program, np.minimum, at_best), 1)
    kept = at_best < nearer
    kept[program.first] = kept[program.last[program.may_open]] = True
    return program.keeping(kept)


def _drop_stops_too_near(program: Program) -> Program:
    """Those from which a farther stop's sure rewards match all costs that it might bring."""
    counted = (program.cost > 0) | _has_one_need(program)
    at_worst = _up_to(program, program.cost * counted)
    kept = at_worst < np.roll(_accumulate(program, np.minimum, at_worst, inward=True), -1)
    kept[program.last] = True
    opposite = program.faces.opposite
    width_binds = (opposite >= 0) & (program.opposite_limit[program.last] < program.last[opposite])
    return program.keeping(kept | width_binds[program.face], outward=True)


def _bar_unaffordable_rows(program: Program, deadline: float) -> Program:
    """A box with a row pays for every costly row between it and the unit.

    Where that exceeds the slack, the row gets a cost that alone does so. A barred row can then go
    if another lies between it and the unit.
    """
    costly = np.flatnonzero(program.cost > 0)
    cumulative_cost = np.zeros(len(program.cost))
    for rows, between in _rows_between(program, np.arange(len(program.cost)), costly, deadline):
        cumulative_cost[rows] = between @ program.cost[costly]
    is_barred, kept = cumulative_cost > program.slack, np.ones(len(program.cost), bool)
    barred = np.flatnonzero(is_barred)
    for rows, between in _rows_between(program, barred, barred, deadline):
        kept[rows] = between.sum(axis=1) == 1  # only the row itself
    return replace(
        program,
        needs=program.needs[kept],
        cost=np.where(is_barred, 2 * program.slack + 1, program.cost)[kept],
        matches=np.where(is_barred, 0, program.matches)[kept],
    )


def _rows_between(
    program: Program, rows: np.ndarray, others: np.ndarray, deadline: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of the rows, each with a rows-by-others mask: a box with the row holds the other."""
    columns = [(k, needs) for k, needs in enumerate(program.needs[others].T.copy()) if needs.any()]
    first_of_face = program.first[program.face].astype(np.int32)
    size = _PAIRS_AT_ONCE // max(len(others), 1) + 1
    for block in np.split(rows, range(size, len(rows), size)):
        if time.monotonic() > deadline:
            return
        between = np.ones((len(block), len(others)), bool)
        for k, needed in columns:
            reached = program.needs[block, k, None]
            between &= (needed == 0) | ((first_of_face[reached] < needed) & (needed <= reached))
        yield block, between


def _has_one_need(program: Program) -> np.ndarray:
    """Per row: one face alone decides whether it is inside."""
    return np.count_nonzero(program.needs, axis=1) == 1


def _at(program: Program, amounts: np.ndarray) -> np.ndarray:
    """Per stop, the sum over the rows that need it."""
    rows, covariates = np.nonzero(program.needs)
    return np.bincount(program.needs[rows, covariates], amounts[rows], len(program.face))


def _up_to(program: Program, amounts: np.ndarray) -> np.ndarray:
    """Per stop, the sum over the rows that need it or a nearer stop of its face."""
    return _accumulate(program, np.add, _at(program, amounts))


def _beyond(program: Program, amounts: np.ndarray) -> np.ndarray:
    """Per stop, the sum over the rows that need a farther stop of its face."""
    sums = _up_to(program, amounts)
    return sums[program.last[program.face]] - sums


def _accumulate(
    program: Program, operation: np.ufunc, values: np.ndarray, inward: bool = False
) -> np.ndarray:
    """A running sum or minimum along each face's stops."""
    order = slice(None, None, -1 if inward else 1)
    by_face = np.split(values, program.first[1:])
    return np.concatenate([operation.accumulate(part[order])[order] for part in by_face])
