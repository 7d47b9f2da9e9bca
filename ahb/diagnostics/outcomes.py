"""The effect on a run's own outcome or on a further one, with its counts and its warnings."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any, cast

import numpy as np

from ahb.diagnostics.outcome_records import OutcomeFinding, OutcomeRecord, OutcomeRoles
from ahb.diagnostics.results import effect_record
from ahb.effects.average import UNMATCHED, difference_in_means
from ahb.effects.survival import Survival, estimate_survival
from ahb.errors import InputError
from ahb.findings import Finding, Severity
from ahb.fit.findings import (
    WORST_GOOD_SMD,
    WORST_TOLERABLE_SMD,
    data_findings,
    follow_up_findings,
    size_finding,
)
from ahb.fit.fit import Fit
from ahb.fit.further import FurtherFit, fit_further
from ahb.fit.survival import survival
from ahb.matching.matching import effective_size
from ahb.matching.smd import smd_denominator, worst_smd
from ahb.memo import per_fit
from ahb.models.fitting import FEWEST_TO_TRAIN
from ahb.progress import Progress, silent
from ahb.roles import OUTCOME_ROLES, Roles
from ahb.study.durations import unseen_findings
from ahb.study.estimand import ARM_NOUNS, ATE
from ahb.study.further import Further, further_study, outcome_levels
from ahb.study.study import Study

_MUCH_MISSING, _FAR_TOO_MUCH_MISSING = 0.1, 0.4  # of an arm's weight
_LOPSIDED = 0.05  # the gap between the arms' shares
_ABOUT_THE_OUTCOME = ("data.copy_of_outcome", "data.formula")


def checked_outcome(fit: Fit, roles: Roles) -> Further:
    """Make every refusal of a further outcome that needs no fitting."""
    return further_study(fit.study, fit.table, roles, FEWEST_TO_TRAIN)


def further_outcome(fit: Fit, roles: Roles, progress: Progress = silent) -> OutcomeRecord:
    """`roles` come from `ahb.study.further.further_roles`."""
    further = checked_outcome(fit, roles)
    found = fit_further(fit, further, progress)
    study, weights, observed = found.study, found.matching.weights, further.observed
    findings = [
        finding
        for finding in data_findings(further.study)
        if finding.code in _ABOUT_THE_OUTCOME or roles.outcome in finding.columns
    ]
    if not observed.all():
        findings += [*_missing_findings(fit, further), *_remaining_findings(study, weights)]
    findings += follow_up_findings(study, weights)
    findings += unseen_findings(fit.table, study.roles, study.positions, study.outcome.follow_up)
    record = _record(
        fit, found, observed, findings, lambda: estimate_survival(study.t, weights, study.outcome)
    )
    return record | {"levels": outcome_levels(study, fit.table)}


@per_fit
def own_outcome(fit: Fit) -> OutcomeRecord:
    """The headline in the same form. Its warnings are the run's, and are not repeated."""
    found, everyone = (
        FurtherFit(fit.study, fit.matching, fit.estimate),
        np.ones(len(fit.study), bool),
    )
    record = _record(fit, found, everyone, [], lambda: survival(fit))
    lacking = [count for count in fit.study.left_out if count.stage == "missing outcome"]
    arms = fit.study.estimand.focal_arms
    return record | {
        "levels": list(fit.outcome.levels),
        "effect": effect_record(fit.effect),
        "unmatched": effect_record(fit.steps["unmatched"]),
        "units_missing": sum(c.treated if arm else c.control for c in lacking for arm in arms),
    }


def _record(
    fit: Fit,
    found: FurtherFit,
    observed: np.ndarray,
    findings: list[Finding],
    curves: Callable[[], Survival],
) -> OutcomeRecord:
    study, matching, estimate = found
    units, missing = int(matching.is_focal.sum()), int((~observed[fit.focal]).sum())
    over_time: dict[str, Any] = {"rmst": None, "hazard_ratio": None}
    try:
        if study.outcome.follow_up:
            ours = curves()
            ratio = asdict(ours.hazard_ratio)
            over_time["rmst"] = asdict(ours.rmst)
            over_time["hazard_ratio"] = ratio if np.isfinite([*ratio.values()]).all() else None
    except InputError:
        # The refusal gives the last time, which is one person's.
        text = (
            "A matched arm was not followed up to the `horizon`, so there is no restricted mean "
            "and no hazard ratio. Choose an earlier one."
        )
        findings = [*findings, Finding("outcome.no_curve", "problem", text)]
    roles = {name: getattr(study.roles, name) for name in ("outcome", *OUTCOME_ROLES)}
    unmatched = difference_in_means(study.t, study.outcome)
    return OutcomeRecord(
        roles=cast(OutcomeRoles, roles),
        levels=[],
        effect=effect_record(estimate.effect(study.estimand.label(units, fit.wanted))),
        unmatched=effect_record(unmatched.effect(UNMATCHED)),
        treated_mean=estimate.treated_mean,
        control_mean=estimate.control_mean,
        unmatched_control_mean=unmatched.control_mean,
        spread=_spread(study),
        units=units,
        units_missing=missing,
        units_unmatched=len(fit.focal) - units - missing,
        matches=int(np.count_nonzero(matching.match_weights)),
        matches_missing=int(np.count_nonzero(fit.matching.match_weights[~observed])),
        support=min(_support(study, matching.weights * arm) for arm in (study.t, ~study.t)),
        rmst=over_time["rmst"],
        hazard_ratio=over_time["hazard_ratio"],
        findings=[OutcomeFinding(code=f.code, level=f.level, text=f.text) for f in findings],
    )


def _spread(study: Study) -> float:
    """That of a risk comes from the risk: weights for censoring spread the values further."""
    y, t, weights = study.outcome.values, study.t, study.sample_weights
    risks = np.clip([np.average(y[arm], weights=weights[arm]) for arm in (t, ~t)], 0, 1)
    if study.outcome.binary and (variance := np.mean(risks * (1 - risks))) > 0:
        return float(np.sqrt(variance))
    return smd_denominator(y, t, ATE, weights)


def _support(study: Study, weights: np.ndarray) -> float:
    follow_up = study.outcome.follow_up
    values = (follow_up.had_event if follow_up else study.outcome.values)[weights > 0]
    unusual = len(values) - np.unique(values, return_counts=True)[1].max()
    return float(min(effective_size(weights), unusual))


def _missing_findings(fit: Fit, further: Further) -> Iterator[Finding]:
    name = further.study.outcome.name
    arms = [fit.weights * (fit.study.t == arm) for arm in (True, False)]
    shares = np.array([weights @ ~further.observed / weights.sum() for weights in arms])
    sizes, gap = np.array(list(map(effective_size, arms))), abs(shares[0] - shares[1])
    by_chance = 2 * np.sqrt(shares.mean() * (1 - shares.mean()) * (1 / sizes).sum())
    opening = (
        f'"{name}" is missing for {shares[0]:.0%} of the matched {ARM_NOUNS[True]} and '
        f"{shares[1]:.0%} of the matched {ARM_NOUNS[False]}"
    )
    level: Severity = "problem" if shares.max() > _FAR_TOO_MUCH_MISSING else "caution"
    if gap > max(_LOPSIDED, by_chance):
        text = (
            f"{opening}, so the treatment may decide who has it, as with a death before it was "
            "measured. Those who remain may then differ in ways that no covariate shows."
        )
        yield Finding("outcome.lopsided", level, text)
    elif shares.max() > _MUCH_MISSING:
        text = (
            f"{opening}. The effect is for the rest, and is biased if being missing depends on "
            "the value itself."
        )
        yield Finding("outcome.missing", level, text)


def _remaining_findings(study: Study, weights: np.ndarray) -> Iterator[Finding]:
    """The run's own checks of balance and size were made with the rows that are now gone."""
    smd, term = worst_smd(study, weights)
    if term and smd > WORST_GOOD_SMD:
        text = (
            f'Among those who have "{study.outcome.name}", the arms are not balanced: '
            f'"{term.covariate}" differs by {smd:.2f} standard deviations, where {WORST_GOOD_SMD} '
            "is the usual limit. A match of its own would choose among those rows."
        )
        yield Finding("balance.means", "problem" if smd > WORST_TOLERABLE_SMD else "caution", text)
    for arm in (False, True):
        if finding := size_finding(effective_size(weights[study.t == arm]), arm):
            yield finding
