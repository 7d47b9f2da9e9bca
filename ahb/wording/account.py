"""How we got the number: from two mean outcomes to the headline, and what the weighting did."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ahb.diagnostics.balance import step_gaps
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.wording.sampling import weighted_by
from ahb.wording.text import column_label, gap_text, lower_first

_MOST_NAMED = 5
_LONGEST_WEIGHT_LABEL = 20  # the sum has one line in the explorer


class Account(NamedTuple):
    """`treated - control + adjustment` is the headline."""

    treated: float
    control: float
    adjustment: float


def account(fit: Fit) -> Account:
    t, y, weights = fit.study.t, fit.outcome.values, fit.weights
    treated, control = (float(np.average(y[arm], weights=weights[arm])) for arm in (t, ~t))
    return Account(treated, control, fit.effect.estimate - (treated - control))


def account_sum(fit: Fit) -> list[tuple[str, str, str]]:
    """Each term's label, sign and amount. Risks are in percent, as the headline has them."""
    found, count = account(fit), f"{len(fit.focal):,}"
    labels = {
        "ATT": (f"The {count} treated averaged", "Their matches averaged"),
        "ATC": ("Their treated matches averaged", f"The {count} controls averaged"),
        "ATE": ("With treatment, own or matched", "Without it, own or matched"),
    }[fit.settings.estimand]
    if by := weighted_by(fit, _LONGEST_WEIGHT_LABEL):
        labels = f"W{by[1:]}, {lower_first(labels[0])}", labels[1]
    show, mean = fit.amounts, fit.outcome_amounts
    control = found.control
    if not fit.settings.adjust:  # or the adjustment would take up the rounding
        control = show.remainder(found.treated, fit.effect.estimate)
    terms = [(labels[0], "", mean(found.treated)), (labels[1], "−", mean(control))]
    if fit.settings.adjust:
        adjustment = show.remainder(fit.effect.estimate, found.treated, -found.control)
        terms.append(("Adjustment for what still differs", "+", show(adjustment)))
    return [*terms, ("Average effect", "=", show(fit.effect.estimate, signed=True))]


def mending_sentence(fit: Fit, bounded: pd.DataFrame | None = None) -> str:
    """Which covariates matching left apart, and what the weighting made of them.

    `bounded` is a mask of the `step_gaps` to give only as bounds.
    """
    gaps, matched = step_gaps(fit), fit.step_before_tilt

    def gap(name: str, step: str) -> str:
        return gap_text(gaps[step][name], bounded is not None and bounded[step][name])

    if not fit.settings.adjust:
        weigh = f"are {by}" if (by := weighted_by(fit)) else "weigh the same"
        return f"The units of the other arm in a box {weigh}, and nothing is adjusted."
    apart = gaps[gaps[matched] > WORST_GOOD_SMD].sort_values(
        matched, ascending=False, kind="stable"
    )
    if apart.empty:
        return (
            f"Matching alone brought every covariate within {WORST_GOOD_SMD} standard deviations, "
            "so the weighting had little to mend."
        )
    named = [
        f"{column_label(fit, name)} from {gap(name, matched)} to {gap(name, 'balanced')}"
        for name in apart.index[:_MOST_NAMED]
    ]
    more = f", and {len(apart) - len(named):,} more" * (len(apart) > len(named))
    left = (gaps["balanced"] > WORST_GOOD_SMD).sum()
    return (
        f"Matching alone left {len(apart):,} of {len(gaps):,} covariates over {WORST_GOOD_SMD} "
        f"standard deviations apart. Weighting the matches took {', '.join(named)}{more}."
        + f" It left {left:,} over that limit."
        * bool(left)
    )
