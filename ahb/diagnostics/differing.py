"""Which of other units' values a reader should see as different from one unit's own."""

import numpy as np

from ahb.fit.fit import Fit
from ahb.memo import per_fit

LARGEST_SIMILAR_GAP = 0.25  # in standard deviations of the covariate


def differing(fit: Fit, row: int, others: np.ndarray) -> np.ndarray:
    """Others by the study's covariates: another level, a far number, or missing on one side."""
    return differing_from(fit, fit.study.x[row], others)


def differing_from(fit: Fit, own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The same for covariates that need not be a row's."""
    theirs = fit.study.x[others]
    return (np.isnan(theirs) != np.isnan(own)) | (np.abs(theirs - own) > _allowed(fit))


@per_fit
def _allowed(fit: Fit) -> np.ndarray:
    spreads = [
        0.0 if covariate.kind == "category" or np.isnan(values).all() else np.nanstd(values)
        for covariate, values in zip(fit.study.covariates, fit.study.x.T, strict=True)
    ]
    return LARGEST_SIMILAR_GAP * np.array(spreads)
