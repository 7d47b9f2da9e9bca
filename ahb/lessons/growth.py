"""Step 4: the fast solver at work on one unit, frame by frame."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.interpolate import RBFInterpolator

from ahb.boxes.solve import solve_one
from ahb.boxes.trace import trace_fast
from ahb.effects.units import unit_effects
from ahb.fit.distance import gamma_rule
from ahb.fit.fit import Fit
from ahb.fit.pipeline import run_match
from ahb.lessons.scoring import Best, Scored, best_box, score
from ahb.lessons.studies import chosen_unit, plane, simulated_roles
from ahb.memo import memoised
from ahb.settings import Settings
from ahb.simulation import simulate

GAMMAS = (1.0, 1.5, 2.0, 3.0, 4.0)
MIN_MATCHES = 10  # more than the default, so that growth takes several rounds
SAMPLE_SIZE = 400
MESH = np.linspace(0, 1, 26)


@dataclass(frozen=True)
class Frame:
    kind: str  # "surfaces", then the kinds of ahb.boxes.trace.Step, then "group"
    scored: Scored
    face: tuple[int, int] | None = None  # the entry of the bounds that moved


@dataclass(frozen=True)
class Growth:
    fit: Fit
    unit: int
    gamma: float
    frames: list[Frame]
    effect: pd.Series  # as a line of `Fit.units`
    best: Best


@memoised
def bowl() -> Fit:
    table = simulate("irrelevant", SAMPLE_SIZE, irrelevant=0)
    settings = Settings(solver="fast", min_matches=MIN_MATCHES, n_jobs=1)
    return run_match(table, simulated_roles(table), settings)


@memoised
def surfaces() -> np.ndarray:
    """Arm by x2 by x1. Each fold has its own model, so this smooths the units' predictions."""
    fit = bowl()
    predicted = np.column_stack([fit.predictions.f0, fit.predictions.f1])
    mesh = np.stack(np.meshgrid(MESH, MESH), axis=-1).reshape(-1, 2)
    smooth = RBFInterpolator(plane(fit), predicted, smoothing=0.1)(mesh)
    return smooth.T.reshape(2, len(MESH), len(MESH))


def grow(label: object, gamma: float) -> Growth:
    fit = bowl()
    return _grow(chosen_unit(fit.unit_ids.to_numpy(), plane(fit), fit.study.t, label), gamma)


@memoised
def _grow(unit: int, gamma: float) -> Growth:
    fit = bowl()
    rule = gamma_rule(fit.scale, replace(fit.settings, gamma=gamma))
    steps = []
    for step in trace_fast(fit.problem, unit, rule):
        scored = score(fit, unit, gamma, step.rows, step.bounds)
        steps.append(Frame(step.kind, scored, step.face))
    group = score(fit, unit, gamma, steps[-1].scored.rows)
    frames = [Frame("surfaces", steps[0].scored), *steps, Frame("group", group)]
    solved = solve_one(fit.problem, unit, rule)
    effects = unit_effects(solved, fit.study.t, fit.outcome, fit.predictions, True)
    return Growth(fit, unit, gamma, frames, effects.loc[unit], best_box(fit, unit, rule))
