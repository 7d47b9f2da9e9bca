"""How well the outcome models predict, and which covariates they make the boxes constrain."""

import numpy as np
import pandas as pd

from ahb.diagnostics.outcome_values import censoring_noise, outcome_sd
from ahb.diagnostics.overlap import ARMS
from ahb.fit.fit import Fit

TIGHT = 0.5  # a condition is tight if it alone shuts out over half of the rows


def model_fit(fit: Fit) -> pd.DataFrame:
    """Each arm's model against that arm's outcomes. `r2` is 0 for a model as good as the mean.

    Rows count by their sampling weights, and a time to an event is judged on the event by the
    horizon. `out_of_sample` is false for supplied predictions, which may have seen these outcomes.
    """
    outcome, residuals, rows = fit.outcome, fit.residuals, {}
    squares = residuals**2 - censoring_noise(outcome)
    for name, arm in ARMS.items():
        ours = fit.study.t == arm
        y, weights, sd = (
            outcome.values[ours],
            outcome.sample_weights[ours],
            outcome_sd(outcome, ours),
        )
        error = max(np.average(squares[ours], weights=weights), 0)
        predicted = fit.predictions.under(arm)[ours]
        rows[name] = {
            "rows": len(y),
            "r2": 1 - error / sd**2 if sd else np.nan,
            "rmse": np.sqrt(error),
            "outcome_sd": sd,
            "mean_error": np.average(residuals[ours], weights=weights),
            "auc": _auc(y, predicted, weights) if outcome.binary and sd else np.nan,
            "out_of_sample": fit.provenance.outcome_model != "supplied",
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("arm")


def _auc(y: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> float:
    """A row is a case by `y` and a non-case by 1 - y, and is never paired with itself.

    scikit-learn's takes only 0 and 1, which an outcome weighted for censoring is not.
    """
    place = np.unique(predicted, return_inverse=True)[1]
    cases, others = np.bincount(place, weights * y), np.bincount(place, weights * (1 - y))
    own = weights**2 @ (y * (1 - y))
    in_order = cases @ (np.cumsum(others) - others / 2) - own / 2
    return float(np.clip(in_order / (cases.sum() * others.sum() - own), 0, 1))


def constraints(fit: Fit) -> pd.DataFrame:
    """By covariate, tightest first: the share of all rows that its condition alone shuts out."""
    excluded = 1 - fit.boxes.found.shares_admitted()
    low, median, high = np.quantile(excluded, [0.25, 0.5, 0.75], axis=0)
    limited = {*fit.settings.exact_on, *(fit.settings.max_width or {})}
    columns = {
        "mean_excluded": excluded.mean(axis=0),
        "q1_excluded": low,
        "median_excluded": median,
        "q3_excluded": high,
        "share_tight": (excluded > TIGHT).mean(axis=0),
        "limited": [name in limited for name in fit.study.names],
    }
    table = pd.DataFrame(columns, index=pd.Index(fit.study.names, name="covariate"))
    return table.sort_values("mean_excluded", ascending=False, kind="stable")
