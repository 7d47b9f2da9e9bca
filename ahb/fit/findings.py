"""What a reader must be told beside the headline."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ahb.effects.censoring import LEAST_CHANCE, chance_uncensored
from ahb.effects.units import outside_overlap
from ahb.findings import Finding, Severity
from ahb.matching.matching import Matching, effective_size
from ahb.matching.smd import worst_smd
from ahb.study.estimand import ARM_NOUNS
from ahb.study.screening import repeated_rows, screen_covariates
from ahb.study.study import Study
from ahb.tables.profile import likely_missing_code

WORST_GOOD_SMD = 0.1
WORST_TOLERABLE_SMD = 0.25
FEWEST_EFFECTIVE_MATCHES = 10
MOST_OUTSIDE_OVERLAP = 0.1
_MOST_UNLIKELY_TO_STAY = 0.1
_JUST_OUTSIDE = 0.25  # in logits: the end of the range is one row's, and moves so with the folds


def data_findings(study: Study) -> list[Finding]:
    """Covariates that should not be, copied rows, and likely codes for missing."""
    findings = [*screen_covariates(study), *repeated_rows(study)]
    numbers = {c.name: study.values(c.name) for c in study.covariates if c.kind == "number"}
    for name, values in ({study.outcome.name: study.outcome.values} | numbers).items():
        if found := likely_missing_code(
            name, *np.unique(values[~np.isnan(values)], return_counts=True)
        ):
            # This one goes into reports, so it names no value: the value may be one person's.
            text = (
                f'The lowest or highest value of "{name}" stands apart and looks like a code for '
                "missing. If it is one, declare it a missing code."
            )
            findings.append(replace(found, text=text))
    return findings


def balance_finding(term: str, smd: float, adjusted: bool, others: str = "") -> Finding:
    """For a term that is over the limit."""
    text = (
        f'The arms are not balanced: "{term}" still differs by {smd:.2f} standard deviations, '
        f"where {WORST_GOOD_SMD} is the usual limit{others}. "
        + ("Try trimming or an exact match." if adjusted else "Try the default settings.")
    )
    return Finding("balance.means", "problem" if smd > WORST_TOLERABLE_SMD else "caution", text)


def overlap_finding(t: np.ndarray, logit: np.ndarray, focal_weights: np.ndarray) -> Finding | None:
    """It goes by the share of the average's weight that lies outside."""
    focal = focal_weights > 0
    weights = focal_weights[focal]
    outside, far = (outside_overlap(t, logit, by)[focal] for by in (0, _JUST_OUTSIDE))
    share, far_share = (weights @ each / weights.sum() for each in (outside, far))
    if share <= MOST_OUTSIDE_OVERLAP:
        return None
    level: Severity = "problem" if far_share > MOST_OUTSIDE_OVERLAP else "caution"
    heavy = f", with {share:.0%} of the weight," * bool(np.ptp(weights))
    how = (
        ", so their effects lean on the model"
        if level == "problem"
        else f", {far.sum():,} of them well outside"
    )
    text = (
        f"{outside.sum():,} of {len(weights):,} matched units{heavy} have a chance of treatment "
        f"outside the other arm's range{how}. Trimming leaves them out."
    )
    return Finding("overlap.outside", level, text)


def size_finding(size: float, arm: bool) -> Finding | None:
    if size >= FEWEST_EFFECTIVE_MATCHES:
        return None
    text = (
        f"The estimate rests on the equivalent of {size:.1f} {ARM_NOUNS[arm]}, so it and its "
        "interval are fragile. More data or fewer covariates would help."
    )
    return Finding("weights.effective_size", "problem", text)


def follow_up_findings(study: Study, weights: np.ndarray) -> Iterator[Finding]:
    """Where censoring leaves too little of an arm to see its risk at the horizon."""
    if (follow_up := study.outcome.follow_up) is None:
        return
    chances = chance_uncensored(follow_up, study.sample_weights, study.t)
    for arm, noun in ARM_NOUNS.items():
        own = weights * (study.t == arm)
        left = effective_size(own * (follow_up.durations >= follow_up.horizon))
        unlikely = own @ (chances < LEAST_CHANCE) / own.sum()
        if unlikely > _MOST_UNLIKELY_TO_STAY:
            text = (
                f"{unlikely:.0%} of the matched {noun} had under a {LEAST_CHANCE:.0%} chance of "
                "being followed to the `horizon`, so their risk leans on the model and the "
                "interval may be too narrow. Choose an earlier one."
            )
        elif left < FEWEST_EFFECTIVE_MATCHES and own @ follow_up.censored > own.sum() / 10:
            text = (
                f"The equivalent of only {left:.1f} matched {noun} were followed to the "
                "`horizon`, so the risk there is fragile. Choose an earlier one."
            )
        else:
            continue
        yield Finding("weights.follow_up", "problem", text)


def match_findings(
    study: Study, logit: np.ndarray, matching: Matching, adjusted: bool
) -> list[Finding]:
    weights = matching.weights
    smd, term = worst_smd(study, weights)
    # A placebo's findings go into reports, where a level may be too rare to name.
    name = str(term and (term.covariate if term.kind == "level" else term.name))
    findings = [
        balance_finding(name, smd, adjusted) if smd > WORST_GOOD_SMD else None,
        overlap_finding(study.t, logit, matching.focal_weights),
        *(size_finding(effective_size(weights[study.t == arm]), arm) for arm in (False, True)),
        *follow_up_findings(study, weights),
    ]
    return [finding for finding in findings if finding]
