"""Whether the arms overlap, how many units carry the estimate, and which are poorly matched."""

import numpy as np
import pandas as pd
from scipy.special import expit

from ahb.diagnostics.balance import stage_weights
from ahb.diagnostics.outcome_values import observed_values, outcome_sd
from ahb.effects.units import outside_overlap
from ahb.fit.fit import Fit
from ahb.fit.follow_up import follow_up_columns
from ahb.matching.matching import effective_size

ARMS = {"treated": True, "control": False}
LARGEST_GOOD_GAP = 0.5  # in standard deviations of the outcome


def overlap(fit: Fit) -> pd.DataFrame:
    """By arm: rows, rows with weight, effective sizes, and the range of the propensity."""
    outside = outside_overlap(fit.study.t, fit.predictions.logit)
    propensity = expit(fit.predictions.logit)
    rows = {}
    for name, arm in ARMS.items():
        ours = fit.study.t == arm
        weights = fit.weights[ours]
        rows[name] = {
            "rows": int(ours.sum()),
            "used": int(np.count_nonzero(weights)),
            **{f"ess_{stage}": effective_size(w[ours]) for stage, w in stage_weights(fit).items()},
            "largest_share": weights.max() / weights.sum(),
            "propensity_min": propensity[ours].min(),
            "propensity_max": propensity[ours].max(),
            "outside": int(outside[ours].sum()),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("arm")


def heaviest(fit: Fit, count: int = 10) -> pd.DataFrame:
    """The matches with the largest share of their arm's weight, by label."""
    study, weights = fit.study, fit.weights
    share = weights / np.where(study.t, weights[study.t].sum(), weights[~study.t].sum())
    rows = np.flatnonzero(study.estimand.can_match(study.t) & (weights > 0))
    rows = rows[np.argsort(-share[rows], kind="stable")[:count]]
    columns = {
        "row": rows,
        "treated": study.t[rows],
        "weight": weights[rows],
        "share": share[rows],
        "outcome": observed_values(study.outcome)[rows],
        "propensity": expit(fit.predictions.logit[rows]),
        **follow_up_columns(fit, rows),
    }
    if study.outcome.sampling is not None:
        columns["sample_weight"] = study.outcome.sampling[rows]
    return pd.DataFrame(columns, index=fit.unit_ids[rows])


def poorly_matched(fit: Fit) -> pd.DataFrame:
    """Matched units outside the overlap, or unlike their matches, worst first, by label.

    `gap` is the unit's predicted outcome in the other arm, less the mean prediction of its
    matches. `relative_gap` is its size in standard deviations of the outcome.
    """
    study, rows, units = fit.study, fit.focal, fit.units
    treated, logit = study.t[rows], fit.predictions.logit
    # A run without matches of its own is judged on its boxes.
    matching, predictions = fit.matching if fit.has_matches else fit.in_boxes, fit.predictions
    gap = predictions.under(~study.t)[rows] - matching.matched_sums(
        predictions.under(study.t), rows
    )
    relative = np.abs(gap) / outcome_sd(study.outcome)
    outside = units["poor_overlap"].to_numpy(bool)
    far = relative > LARGEST_GOOD_GAP
    poor = np.flatnonzero(outside | far)
    poor = poor[np.argsort(-relative[poor], kind="stable")]
    reasons = np.array(["", "outside the overlap", "unlike its matches", "both"])
    columns = {
        "row": rows[poor],
        "treated": treated[poor],
        "reason": reasons[(outside + 2 * far)[poor]],
        "gap": gap[poor],
        "relative_gap": relative[poor],
        "matches": matching.counts(rows[poor]),
        "propensity": expit(logit[rows[poor]]),
        "matches_propensity": matching.matched_sums(expit(logit), rows[poor]),
    }
    table = pd.DataFrame(columns, index=fit.unit_ids[rows[poor]])
    return table.replace({"reason": {"both": "outside the overlap, and unlike its matches"}})
