"""The black-box peer: EconML's causal forest at its defaults."""

import warnings

import numpy as np
import pandas as pd

from benchmarks.datasets import covariates_of


def forest_effects(table: pd.DataFrame) -> pd.Series:
    from econml.dml import CausalForestDML

    warnings.filterwarnings("ignore", category=FutureWarning, module="sklearn")  # EconML's calls
    x = pd.get_dummies(table[covariates_of(table)]).to_numpy(float)
    forest = CausalForestDML(discrete_treatment=True, random_state=0)
    forest.fit(table["y"].to_numpy(), table["t"].to_numpy(), X=x)
    return pd.Series(np.ravel(forest.effect(x)), table.index)
