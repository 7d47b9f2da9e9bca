"""Step 5's contest: a box that the user draws, against the exact solver's."""

from dataclasses import dataclass

import numpy as np

from ahb.fit.distance import gamma_rule
from ahb.fit.fit import Fit
from ahb.lessons.scoring import Best, Scored, best_box, score
from ahb.lessons.studies import chosen_unit, plane
from ahb.memo import memoised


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
    return _contest(fit, chosen_unit(fit.labels.to_numpy(), plane(fit), fit.study.t, label))


@memoised
def _contest(fit: Fit, unit: int) -> Contest:
    best = best_box(fit, unit, gamma_rule(fit.scale, fit.settings))
    others = fit.study.x[:, ~np.isin(fit.study.names, ("x1", "x2"))]
    inside = others[best.scored.rows]
    eligible = ((inside.min(axis=0) <= others) & (others <= inside.max(axis=0))).all(axis=1)
    return Contest(fit, unit, best.gamma, best, eligible)
