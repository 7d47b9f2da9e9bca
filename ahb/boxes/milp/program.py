"""One unit's integer program as arrays, which the reductions shrink and the model is built from.

A *stop* is a step at which a face may still stand. Stops are numbered face by face, outward. Every
box reaches each face's first stop, so a row that needs no other is inside for sure.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ahb.boxes.faces import Faces, allowed_rows, make_faces, useful_rows
from ahb.boxes.problem import ROUNDING, Problem


@dataclass(frozen=True, eq=False)
class Program:
    """Costs are in units of gamma. Only undecided rows stay, merged where their needs are equal."""

    faces: Faces
    face: np.ndarray  # per stop
    step: np.ndarray  # per stop
    needs: np.ndarray  # rows by covariates: the stop that the box must reach, or 0 for none
    cost: np.ndarray  # per row
    matches: np.ndarray  # per row
    fixed_cost: float  # of the rows that are inside for sure
    lacking: int  # how many matches the other rows must bring
    max_conditions: int
    cutoff: float  # the objective of a known box, plus a margin for rounding
    start: np.ndarray  # per face: its stop in that box, or in one that is no worse

    @cached_property
    def first(self) -> np.ndarray:
        """Per face, its first stop."""
        return np.flatnonzero(np.diff(self.face, prepend=-1))

    @cached_property
    def last(self) -> np.ndarray:
        """Per face, its last stop."""
        return np.append(self.first[1:], len(self.face)) - 1

    @property
    def has_choices(self) -> bool:
        return len(self.face) > len(self.first)

    @cached_property
    def lower_bound(self) -> float:
        """The objective of a box that would earn every reward and pay no further cost."""
        return self.fixed_cost + float(np.minimum(self.cost, 0).sum())

    @property
    def slack(self) -> float:
        """The most that a box within the cutoff can pay in costs and lose in rewards."""
        return self.cutoff - self.lower_bound

    @cached_property
    def spent(self) -> np.ndarray:
        """The covariates that count as conditions and can no longer be open."""
        faces = self.faces
        cut_short = self.step[self.last] < np.diff(faces.start) - 1
        return np.unique(faces.counts_for[cut_short & (faces.counts_for >= 0)])

    @cached_property
    def may_open(self) -> np.ndarray:
        """Per face: its covariate counts as a condition, unless all its faces go all the way."""
        return (self.faces.counts_for >= 0) & ~np.isin(self.faces.counts_for, self.spent)

    @cached_property
    def opposite_limit(self) -> np.ndarray:
        """Per stop, the last stop that the opposite face may then take, under a largest width."""
        faces = self.faces
        slots = faces.start[self.face] + self.step
        farthest = faces.start[faces.opposite[self.face]] + faces.opposite_limit[slots]
        return np.searchsorted(slots, farthest, side="right") - 1

    def keeping(self, kept: np.ndarray, outward: bool = False) -> "Program":
        """With only these stops. A start on another moves to the nearest inward, or outward."""
        at_or_before = np.cumsum(kept) - 1
        at_or_after = at_or_before + ~kept
        face = self.face[kept]
        reachable = np.append(face, -1)[at_or_after] == self.face
        is_first = np.diff(face, prepend=-1, append=-1) != 0
        renumbered = np.where(is_first[at_or_after], 0, at_or_after).astype(np.int32)
        rows = reachable[self.needs].all(axis=1)
        needs = renumbered[self.needs[rows]]
        as_bytes = needs.view(f"V{needs.itemsize * needs.shape[1]}").ravel()  # quicker to sort
        _, one_of, group = np.unique(as_bytes, return_index=True, return_inverse=True)
        needs = needs[one_of]
        cost, matches = np.bincount(group, self.cost[rows]), np.bincount(group, self.matches[rows])
        inside = ~needs.any(axis=1)
        lacking = max(self.lacking - int(matches[inside].sum()), 0)
        matches = np.minimum(matches, lacking).astype(int)
        undecided = ~inside & ((cost != 0) | (matches > 0))
        return replace(
            self,
            face=face,
            step=self.step[kept],
            needs=needs[undecided],
            cost=cost[undecided],
            matches=matches[undecided],
            fixed_cost=self.fixed_cost + float(cost[inside].sum()),
            lacking=lacking,
            start=(at_or_after if outward else at_or_before)[self.start],
        )


def make_program(
    problem: Problem, unit: int, gamma: float, box: np.ndarray, objective: float
) -> Program:
    """The search for a box that is at least as good as `box`, which has this objective."""
    cost = np.abs(problem.points - problem.points[unit]).sum(axis=1) - gamma
    cutoff = objective + ROUNDING * (gamma + abs(objective) - np.minimum(cost, 0).sum())
    useful = useful_rows(problem, unit, gamma, allowed_rows(problem, unit), cutoff)
    faces = make_faces(problem, unit, gamma, useful)
    face = np.repeat(np.arange(len(box)), np.diff(faces.start))
    whole = Program(
        faces=faces,
        face=face,
        step=np.arange(len(face)) - faces.start[face],
        needs=np.where(faces.step > 0, faces.start[faces.face] + faces.step, 0),
        cost=faces.cost / gamma,
        matches=faces.is_match,
        fixed_cost=0.0,
        lacking=problem.min_matches,
        max_conditions=problem.max_conditions,
        cutoff=cutoff / gamma,
        start=faces.start[:-1] + _reach_of(faces, box),
    )
    return whole.keeping(np.ones(len(face), bool))


def _reach_of(faces: Faces, box: np.ndarray) -> np.ndarray:
    """The last step of each face that lies within a box."""
    p = faces.face.shape[1]
    reach = np.zeros(len(box), np.int32)
    for f, bound in enumerate(box):
        stops = faces.bound_at[faces.start[f] + 1 : faces.start[f + 1]]
        reach[f] = np.count_nonzero(stops >= bound if f < p else stops <= bound)
    return reach
