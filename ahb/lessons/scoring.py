"""A box's objective, term by term, and the contest of a hand-drawn box with the exact solver's."""

from dataclasses import dataclass

import numpy as np

from ahb.boxes.box_set import BoxStatus
from ahb.boxes.gamma import GammaRule
from ahb.boxes.solve import solve_one
from ahb.fit.distance import gamma_rule
from ahb.fit.fit import Fit
from ahb.lessons.studies import chosen_unit, plane
from ahb.memo import memoised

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


@dataclass(frozen=True)
class Contest:
    fit: Fit
    unit: int
    gamma: float
    best: Best
    eligible: np.ndarray  # the rows within the best box on every covariate but x1 and x2

    def attempt(self, bounds: np.ndarray) -> Scored:
        """Score a box given as x1 and x2 by low and high. It is stretched to hold the unit."""
        xy = plane(self.fit)
        low, high = np.minimum(bounds[:, 0], xy[self.unit]), np.maximum(bounds[:, 1], xy[self.unit])
        rows = np.flatnonzero(self.eligible & ((low <= xy) & (xy <= high)).all(axis=1))
        return score(self.fit, self.unit, self.gamma, rows, np.column_stack([low, high]))


def contest(fit: Fit, label: object) -> Contest:
    return _contest(fit, chosen_unit(fit.unit_ids.to_numpy(), plane(fit), fit.study.t, label))


@memoised
def _contest(fit: Fit, unit: int) -> Contest:
    best = best_box(fit, unit, gamma_rule(fit.scale, fit.settings))
    others = fit.study.x[:, ~np.isin(fit.study.names, ("x1", "x2"))]
    inside = others[best.scored.rows]
    eligible = ((inside.min(axis=0) <= others) & (others <= inside.max(axis=0))).all(axis=1)
    return Contest(fit, unit, best.gamma, best, eligible)
