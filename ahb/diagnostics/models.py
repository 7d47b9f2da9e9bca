"""How well the outcome models predict, and which covariates they make the boxes constrain."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from ahb.diagnostics.overlap import ARMS
from ahb.fit.fit import Fit

TIGHT = 0.5  # a condition is tight if it alone shuts out over half of the rows


def model_fit(fit: Fit) -> pd.DataFrame:
    """Each arm's model against that arm's outcomes. `r2` is 0 for a model as good as the mean.

    `out_of_sample` is false for supplied predictions, which may have seen these outcomes.
    """
    residuals, rows = fit.residuals, {}
    for name, arm in ARMS.items():
        ours = fit.study.t == arm
        y, errors = fit.outcome.values[ours], residuals[ours]
        varies = np.ptp(y) > 0
        predicted = fit.predictions.under(arm)[ours]
        rows[name] = {
            "rows": len(y),
            "r2": 1 - np.mean(errors**2) / y.var() if varies else np.nan,
            "rmse": np.sqrt(np.mean(errors**2)),
            "outcome_sd": y.std(),
            "mean_error": errors.mean(),
            "auc": roc_auc_score(y, predicted) if fit.outcome.binary and varies else np.nan,
            "out_of_sample": fit.provenance.outcome_model != "supplied",
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("arm")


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
