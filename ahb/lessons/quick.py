"""AHB with lighter models, for a playground that answers at once.

Outcomes come from the stack's ridge regression alone, and the propensity from its logistic
regression. Boxes, unit effects and the average are those of `run_match`.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from ahb.boxes.solve import solve_boxes
from ahb.diagnostics.reruns import silent
from ahb.effects.average import average_effects
from ahb.fit.distance import gamma_rule, measure_scale, study_grid, study_problem
from ahb.fit.fit import Fit, Provenance
from ahb.fit.unit import unit_table
from ahb.models.additive import fit_additive
from ahb.models.folds import FOLDS, assign_folds
from ahb.models.inputs import make_inputs
from ahb.models.predict import Predictions
from ahb.settings import Settings
from ahb.tables.study import Study


def quick_predictions(study: Study, seed: int) -> Predictions:
    """Cross-fitted, for numeric covariates without missing values."""
    t, inputs, folds = study.t, make_inputs(study.x), assign_folds(study.t, seed)
    outcomes, logit = np.empty((len(study), 2)), np.empty(len(study))
    for fold in range(FOLDS):
        new, train = folds == fold, folds != fold
        centre, spread = study.y[train].mean(), study.y[train].std()
        ridge = fit_additive(inputs.take(train), (study.y[train] - centre) / spread, seed, t[train])
        outcomes[new] = centre + spread * ridge.predict(inputs.take(new))
        logistic = LogisticRegression(solver="newton-cholesky").fit(inputs.scaled[train], t[train])
        logit[new] = logistic.decision_function(inputs.scaled[new])
    return Predictions(outcomes[:, 0].copy(), outcomes[:, 1].copy(), logit)


def quick_fit(table: pd.DataFrame, study: Study, predicted: Predictions, settings: Settings) -> Fit:
    """The ATT, with no limits on boxes."""
    treated, grid, nobody = np.flatnonzero(study.t), study_grid(study), np.zeros(0, np.int64)
    scale = measure_scale(study, predicted, treated, settings.propensity_weight)
    problem = study_problem(study, grid, predicted, scale, settings)
    solved = solve_boxes(problem, treated, gamma_rule(scale, settings), settings, silent)
    return Fit(
        table=table,
        study=study,
        settings=settings,
        predictions=predicted,
        scale=scale,
        units=unit_table(study, predicted, grid, treated, solved, settings.adjust),
        boxes=solved.boxes,
        averages=average_effects(study, predicted, grid, treated, solved.boxes, "ATT"),
        trimmed=nobody,
        unmatched=nobody,
        warnings=(),
        provenance=Provenance("ridge", "cross-fitted", created="", seconds=0.0, versions={}),
    )
