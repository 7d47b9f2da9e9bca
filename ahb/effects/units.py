"""Each unit's effect, as a sum that a reader can redo from the rows of its matches or its group."""

import numpy as np
import pandas as pd
from scipy.stats import norm

from ahb.boxes.box_set import BoxSet, BoxStatus
from ahb.matching.matching import Matching
from ahb.models.models import Predictions
from ahb.study.clusters import cluster_variance
from ahb.study.outcome import Outcome

# A group's own residuals estimate its noise, with the whole arm's counting as this many rows.
_PRIOR_ROWS = 10
# Beside sampling noise, the interval allows for the model's error at the unit: a share of how
# much the modelled effect varies in the box, and a multiple of a difference in means' variance.
# Both are set by coverage over the simulated designs, not derived.
_VARIATION_SHARE = 0.4
_MODEL_TERMS = 5
_Z = norm.ppf(0.975)

MATCH_COLUMNS = ("difference", "matched_outcome", "adjustment")
GROUP_COLUMNS = (
    *("cate", "cate_raw", "correction", "clipping", "se", "low", "high", "n_treated", "n_control"),
    *("mean_y_treated", "mean_y_control", "f1", "mean_f1_treated", "f0", "mean_f0_control"),
    *("gamma", "objective", "optimal", "gap", "poor_overlap"),
)


def outside_overlap(t: np.ndarray, logit: np.ndarray, margin: float = 0.0) -> np.ndarray:
    """Which rows have a logit outside the other arm's range, by more than `margin`."""
    outside = np.zeros(len(t), bool)
    for arm in (t, ~t):
        low, high = logit[~arm].min() - margin, logit[~arm].max() + margin
        outside[arm] = (logit[arm] < low) | (logit[arm] > high)
    return outside


def unit_differences(
    matching: Matching, outcome: Outcome, predictions: Predictions, adjust: bool
) -> pd.DataFrame:
    """A line for each focal unit. The weighted mean of `difference` is `weighted_estimate`.

    For a treated unit, difference = y - matched_outcome + adjustment, and the adjustment is its
    matches' mean f0 less its own. For a control both are mirrored: matched_outcome - y, and its
    own f1 less its matches'.
    """
    t, y, rows = matching.t, outcome.values, np.flatnonzero(matching.is_focal)
    sign, matched = np.where(t[rows], 1.0, -1.0), matching.matched_sums(y, rows)
    gap = matching.matched_sums(predictions.under(t), rows) - predictions.under(~t)[rows]
    # An exact match leaves only rounding.
    adjustment = np.where(adjust & (np.abs(gap) > 1e-12 * np.abs(y).max()), sign * gap, 0.0)
    columns = sign * (y[rows] - matched) + adjustment, matched, adjustment
    return pd.DataFrame(dict(zip(MATCH_COLUMNS, columns, strict=True)), index=rows)


def unit_effects(
    boxes: BoxSet, t: np.ndarray, outcome: Outcome, predictions: Predictions, adjust: bool
) -> pd.DataFrame:
    """A line for each unit, which must have a box."""
    own = predictions.take(boxes.rows)
    return group_effects(boxes, own, t, outcome, predictions, adjust).assign(
        gamma=boxes.gamma,
        objective=boxes.objective,
        optimal=boxes.status == BoxStatus.OPTIMAL,
        gap=boxes.gap,
        poor_overlap=outside_overlap(t, predictions.logit)[boxes.rows],
    )


def group_effects(
    boxes: BoxSet,
    own: Predictions,
    t: np.ndarray,
    outcome: Outcome,
    predictions: Predictions,
    adjust: bool,
    least_variance: np.ndarray | float = 0.0,
) -> pd.DataFrame:
    """For units with the predictions `own`. `cate` is `cate_raw + correction + clipping`."""
    y, f0, f1 = outcome.values, predictions.f0, predictions.f1
    residuals = predictions.residuals(t, outcome)
    squares = residuals**2
    modelled = f1 - f0 - (f1 - f0).mean()
    s = outcome.sample_weights
    by_arm = [s * arm * v for arm, f in ((t, f1), (~t, f0)) for v in (1.0, y, f, s * squares)]
    total1, y1, mean_f1, squares1, total0, y0, mean_f0, squares0, first, second = boxes.sums(
        *by_arm, s * modelled, s * modelled**2
    )
    # Every box holds both arms, so no total is 0.
    y1, mean_f1, y0, mean_f0 = y1 / total1, mean_f1 / total1, y0 / total0, mean_f0 / total0
    count1, count0, n1, n0 = total1, total0, total1, total0
    if outcome.sampling is not None:  # an arm's noise is then that of its effective size
        count1, count0, squared1, squared0 = boxes.sums(t, ~t, t * s**2, ~t * s**2)
        n1, n0 = total1**2 / squared1, total0**2 / squared0
        squares1, squares0 = squares1 * n1 / squared1, squares0 * n0 / squared0

    raw = y1 - y0
    correction = (own.f1 - mean_f1) - (own.f0 - mean_f0) if adjust else np.zeros(len(boxes))
    noise1 = (squares1 + _PRIOR_ROWS * squares[t].mean()) / (n1 + _PRIOR_ROWS)
    noise0 = (squares0 + _PRIOR_ROWS * squares[~t].mean()) / (n0 + _PRIOR_ROWS)
    variation = np.maximum(second / (total0 + total1) - (first / (total0 + total1)) ** 2, 0)
    of_means = (
        cluster_variance(residuals * w / w.sum(), outcome.clusters) for w in (s * t, s * ~t)
    )
    model = _MODEL_TERMS * sum(of_means)
    sampling = sum(
        np.maximum(noise / n, outcome.binary * _variance_without_events(n))
        for noise, n in ((noise1, n1), (noise0, n0))
    )
    se = np.sqrt(np.maximum(sampling + _VARIATION_SHARE * variation + model, least_variance))
    largest = 1.0 if outcome.binary else np.inf
    cate = np.clip(raw + correction, -largest, largest)
    margin = _Z * se
    return pd.DataFrame(
        {
            "cate": cate,
            "cate_raw": raw,
            "correction": correction,
            "clipping": cate - (raw + correction),
            "se": se,
            "low": np.maximum(cate - margin, -largest),
            "high": np.minimum(cate + margin, largest),
            "n_treated": count1.astype(np.int64),
            "n_control": count0.astype(np.int64),
            "mean_y_treated": y1,
            "mean_y_control": y0,
            "f1": own.f1,
            "mean_f1_treated": mean_f1,
            "f0": own.f0,
            "mean_f0_control": mean_f0,
        },
        index=boxes.rows,
    )


def _variance_without_events(rows: np.ndarray) -> np.ndarray:
    """That which gives the upper end of Wilson's interval."""
    return (_Z / (rows + _Z**2)) ** 2
