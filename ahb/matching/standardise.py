"""Standardised mean differences, by MatchIt's conventions."""

import numpy as np

from ahb.study.estimand import Estimand


def standard_deviations(columns: np.ndarray, t: np.ndarray, estimand: Estimand) -> np.ndarray:
    """What each column's difference is divided by, before and after matching alike.

    It is the unmatched focal arm's SD, or the pooled SD for the ATE or where that is 0.
    A column of two values has the variance p(1 - p), times the square of their distance.
    """
    two_valued = ((columns == columns.min(axis=0)) | (columns == columns.max(axis=0))).all(axis=0)
    treated, control = (
        np.where(two_valued, rows.var(axis=0), rows.var(axis=0, ddof=1))
        * (np.ptp(rows, axis=0) > 0)
        for rows in (columns[t], columns[~t])
    )
    pooled = (treated + control) / 2
    focal = np.mean([treated if arm else control for arm in estimand.focal_arms], axis=0)
    return np.sqrt(np.where(focal > 0, focal, pooled))


def standardised_differences(
    columns: np.ndarray, t: np.ndarray, weights: np.ndarray, estimand: Estimand
) -> np.ndarray:
    """Treated less control. A column that varies in neither arm gives 0."""
    treated, control = (weights[arm] @ columns[arm] / weights[arm].sum() for arm in (t, ~t))
    spread = standard_deviations(columns, t, estimand)
    return np.divide(treated - control, spread, out=np.zeros_like(spread), where=spread > 0)
