"""Step 6: a simulated study of the user's choosing, and every method's error on it."""

import time
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from threadpoolctl import ThreadpoolController

from ahb.baselines.methods import METHODS, run_baseline
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.pipeline import Origin, match_predicted, run_match
from ahb.lessons.studies import rmse, simulated_roles, truth
from ahb.memo import memoised
from ahb.models.additive import fit_additive
from ahb.models.folds import FOLDS, assign_folds
from ahb.models.inputs import make_inputs
from ahb.models.models import Predictions
from ahb.settings import Settings
from ahb.simulation import simulate
from ahb.study.encoding import build_study
from ahb.study.study import Study

SURFACES = {
    "box": "Terraces",
    "linear": "Tilted plane",
    "irrelevant": "Bowl",
    "friedman": "Wave",
    "weak": "Ten weak causes",
}
_THREADS = ThreadpoolController()


@dataclass(frozen=True)
class Scenario:
    surface: str
    n: int
    noise: float
    confounding: float
    irrelevant: int
    seed: int

    def table(self) -> pd.DataFrame:
        options = asdict(self)
        return simulate(options.pop("surface"), **options)


@dataclass(frozen=True)
class Errors:
    """One method against the truth about the treated units that it kept. NaN if it cannot run."""

    method: str
    label: str
    average: float  # the estimate less the true average effect
    unit_rmse: float
    kept: int


@dataclass(frozen=True)
class Trial:
    fit: Fit
    att: float
    errors: list[Errors]


@memoised
def trial(scenario: Scenario, gamma: float | None) -> Trial:
    # On matrices this small, threads cost more than they save.
    with _THREADS.limit(limits=1, user_api="blas"):
        origin = Origin("ridge", time.perf_counter())
        settings = Settings(solver="fast", gamma=gamma)
        fit = match_predicted(*_modelled(scenario), settings, origin)
        errors = [*_own_errors(fit), *(_baseline_errors(fit, method) for method in METHODS)]
    return Trial(fit, float(truth(fit)[fit.focal].mean()), errors)


def full_run(scenario: Scenario, gamma: float | None) -> Fit:
    """The same table through the whole pipeline, with its default models and solver."""
    table = scenario.table()
    return run_match(table, simulated_roles(table), Settings(gamma=gamma))


@memoised
def _modelled(scenario: Scenario) -> tuple[pd.DataFrame, Study, Predictions]:
    table = scenario.table()
    study = build_study(table, simulated_roles(table))
    return table, study, quick_predictions(study, Settings.seed)


def _own_errors(fit: Fit) -> list[Errors]:
    true, steps = truth(fit)[fit.focal], fit.steps
    return [
        _errors(method, label, steps[step].estimate, fit.units[column].to_numpy(), true)
        for method, label, step, column in (
            ("ahb", "AHB", "balanced", "cate"),
            ("boxes", "AHB, uncorrected", "boxes", "cate_raw"),
        )
    ]


def _baseline_errors(fit: Fit, method: str) -> Errors:
    label = METHODS[method][0]
    try:
        baseline = run_baseline(fit, method)
    except InputError:
        return Errors(method, label, np.nan, np.nan, 0)
    return _errors(method, label, baseline.effect.estimate, baseline.unit_effects, truth(fit))


def _errors(method: str, label: str, mean: float, effects: np.ndarray, true: np.ndarray) -> Errors:
    kept = np.isfinite(effects)
    miss = float(mean - true[kept].mean())
    return Errors(method, label, miss, rmse(effects - true), int(kept.sum()))


def quick_predictions(study: Study, seed: int) -> Predictions:
    """Ridge and logistic regression alone, for speed. Covariates must be complete numbers."""
    t = study.t
    inputs = make_inputs(study.x)[0]
    folds = assign_folds(study, seed)
    outcomes, logit = np.empty((len(study), 2)), np.empty(len(study))
    for fold in range(FOLDS):
        new, train = folds == fold, folds != fold
        y = study.outcome.values[train]
        centre, spread = y.mean(), y.std()
        ridge = fit_additive(inputs.take(train), (y - centre) / spread, seed, t[train])
        outcomes[new] = centre + spread * ridge.predict(inputs.take(new))
        logistic = LogisticRegression(solver="newton-cholesky").fit(inputs.scaled[train], t[train])
        logit[new] = logistic.decision_function(inputs.scaled[new])
    return Predictions(outcomes[:, 0].copy(), outcomes[:, 1].copy(), logit)
