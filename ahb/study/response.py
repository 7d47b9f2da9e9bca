"""Whether the units that have an outcome can stand for those that lack it."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import pearsonr

from ahb.errors import InputError
from ahb.study.sharing import sharing
from ahb.tables.columns import Column
from ahb.tables.covariate import encode_covariate

_BY_CHANCE = 0.05  # for all covariates together
_BANDS = 5


def response_is_selective(covariates: Iterable[Column], has_outcome: np.ndarray) -> bool:
    """Whether the outcome is missing more often at some values of a covariate."""
    if has_outcome.all() or not has_outcome.any():
        return False
    p_values, responded = [], 1.0 * has_outcome
    for column in covariates:
        try:
            covariate, values = encode_covariate(column)
        except InputError:
            return True  # the rows without an outcome hold cells that the others do not
        known = ~np.isnan(values)
        if covariate.kind != "category":
            ranks = pd.Series(values).rank(pct=True).to_numpy()
            values = np.ceil(ranks * _BANDS)
            if known.any() and np.ptp(ranks[known]) and np.ptp(responded[known]):
                p_values.append(pearsonr(ranks[known], responded[known]).pvalue)
        p_values.append(sharing(responded, np.where(known, values + 1, 0).astype(int)).p_value)
    return bool(min(p_values) < _BY_CHANCE / len(p_values))
