"""Writes a matched study and its weights, for reference.R to analyse."""

from pathlib import Path

import numpy as np
import pandas as pd

import ahb
from ahb.effects.survival import weighted_episodes
from tests.studies import patients

HERE = Path(__file__).parent
HORIZON = 24

if __name__ == "__main__":
    table = patients(120)
    roles = {"duration": "months", "horizon": HORIZON, "sample_weight": "sampling"}
    fit = ahb.match(table, "t", "died", ["age", "severity"], cluster="ward", **roles).fit
    weights, ratios = fit.weights.round(6), fit.outcome.follow_up.censoring_ratios
    rows = table.iloc[fit.study.positions].assign(weight=weights, censoring_ratio=ratios)
    rows.to_csv(HERE / "patients.csv", index=False)
    arms = [
        pd.DataFrame(weighted_episodes(fit.outcome, fit.study.t == arm, weights)._asdict())
        .astype({"event": np.int8})
        .assign(t=arm)
        for arm in (1, 0)
    ]
    pd.concat(arms).to_csv(HERE / "episodes.csv", index=False, float_format="%.10g")
