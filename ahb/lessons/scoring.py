"""A box's objective, term by term, and the exact solver's box to hold against it."""

from dataclasses import dataclass

import numpy as np

from ahb.boxes.box_set import BoxStatus
from ahb.boxes.ladder import GammaRule
from ahb.boxes.solve import solve_one
from ahb.fit.fit import Fit
from ahb.lessons.studies import plane

_NODES = 10_000  # enough for a proof on a few covariates, and quick to give up on many


@dataclass(frozen=True)
class Scored:
    rows: np.ndarray
    bounds: np.ndarray  # x1 and x2, by low and high
    rewarding: int  # how many of the rows, the unit among them
    reward: float  # their sum, below zero
    cost: float  # the other rows' sum
    controls: int

    @property
    def objective(self) -> float:
        return self.reward + self.cost


@dataclass(frozen=True)
class Best:
    scored: Scored
    gamma: float
    proven: bool


def terms(fit: Fit, unit: int, gamma: float) -> np.ndarray:
    """What each row would add to the objective of the unit's box."""
    points = fit.problem.points
    return np.abs(points - points[unit]).sum(axis=1) - gamma


def score(
    fit: Fit, unit: int, gamma: float, rows: np.ndarray, bounds: np.ndarray | None = None
) -> Scored:
    """Without `bounds`, they are the rows' own extremes."""
    inside, xy = terms(fit, unit, gamma)[rows], plane(fit)[rows]
    return Scored(
        rows=rows,
        bounds=np.column_stack([xy.min(axis=0), xy.max(axis=0)]) if bounds is None else bounds,
        rewarding=int((inside < 0).sum()),
        reward=float(inside[inside < 0].sum()),
        cost=float(inside[inside >= 0].sum()),
        controls=int((~fit.study.t[rows]).sum()),
    )


def best_box(fit: Fit, unit: int, rule: GammaRule) -> Best:
    box = solve_one(fit.problem, unit, rule, _NODES)
    gamma, proven = float(box.gamma[0]), bool(box.status[0] == BoxStatus.OPTIMAL)
    return Best(score(fit, unit, gamma, box.members(unit)), gamma, proven)


def lead(box: Scored, other: Scored) -> float:
    """By how much `other` has the lower objective. A difference from rounding alone is 0."""
    difference = box.objective - other.objective
    return difference if abs(difference) > 1e-8 else 0.0
