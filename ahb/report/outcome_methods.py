"""The methods' sentences on a time to an event, and on further outcomes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ahb.diagnostics.outcome_records import OutcomeRecord
from ahb.effects.censoring import LEAST_CHANCE
from ahb.fit.fit import Fit
from ahb.wording.outcomes import outcome_line
from ahb.wording.text import column_label
from ahb.wording.times import time_text


def time_methods(fit: Fit) -> list[str]:
    """Nothing for another kind of outcome."""
    if (follow_up := fit.outcome.follow_up) is None:
        return []
    sentences = [
        f"The time to the event {_time_source(fit, vars(fit.study.roles))}.",
        f"The horizon was {time_text(fit, follow_up.horizon)}, and later follow-up was not used.",
    ]
    if not follow_up.censored.any():
        return [*sentences, "No one was censored before the horizon.", _curves(fit, False)]
    return [*sentences, _censoring(bool(np.ptp(follow_up.censoring_ratios))), _curves(fit, True)]


def further_methods(fit: Fit, further: Sequence[OutcomeRecord]) -> list[str]:
    if not further:
        return []
    lines = [outcome_line(fit, record) for record in further]
    labels, several = "; ".join(line.label for line in lines), len(lines) > 1
    models = f", {'each ' * several}with its own cross-fitted outcome models" * fit.settings.adjust
    opening = "Further outcomes" if several else "A further outcome"
    sentences = [f"{opening} ({labels}) used the same matches{models}."]
    if any(line.missing_text for line in lines):
        tilted = ", which were tilted again" * fit.settings.adjust
        sentences.append(
            "A unit that lacked one of them was left out of that average, and a match that lacked "
            f"it gave its weight to the unit's other matches{tilted}. Nothing was imputed."
        )
    timed = [record["roles"] for record in further if record["roles"]["horizon"] is not None]
    own = fit.outcome.follow_up and _time_source(fit, vars(fit.study.roles))
    sources = {roles["outcome"]: _time_source(fit, roles) for roles in timed}
    sentences += [
        f"The time to {column_label(fit, name)} {source}."
        for name, source in sources.items()
        if source != own
    ]
    if timed and not (fit.outcome.follow_up and fit.outcome.follow_up.censored.any()):
        sentences.append(
            "Any censoring before a further outcome's horizon was allowed for by a doubly robust "
            "pseudo-outcome, from proportional hazards models of the event and of censoring."
        )
    if timed and not own:
        sentences.append(_curves(fit, True))
    return [*sentences, "The intervals are not adjusted for the number of outcomes."]


def _time_source(fit: Fit, roles: Mapping[str, Any]) -> str:
    duration, start, end, last = (
        roles[name] and column_label(fit, roles[name])
        for name in ("duration", "start_date", "end_date", "last_contact")
    )
    if duration:
        return f"or to censoring was given by {duration}"
    if end and last and end != last:
        return (
            f"ran from {start} to {end}, and those without the event were censored at {last}, or "
            f"at any later {end}"
        )
    return f"or to censoring ran from {start} to {end or last}"


def _censoring(uses_covariates: bool) -> str:
    """With few rows censored, the model of censoring leaves the covariates out."""
    given = "the arm and the covariates" if uses_covariates else "the arm"
    models = "The event and censoring each had a proportional hazards model"
    terms = "penalised additive terms in the covariates"
    if not uses_covariates:
        models = "Censoring had a hazard for each arm, and the event a proportional hazards model"
    return (
        f"Earlier censoring was taken to be independent of the event, given {given}. {models}, "
        f"with a baseline for each arm and {terms}. The risks come from a doubly robust "
        "pseudo-outcome that combines the two (augmented inverse probability of censoring "
        f"weighting, with weights of at most {1 / LEAST_CHANCE:g})."
    )


def _curves(fit: Fit, censored: bool) -> str:
    weights = "the match weights" + " times the censoring weights" * censored
    clusters = "cluster-robust" if fit.study.clusters is not None else "robust"
    uncorrected = ", and neither is corrected by the outcome predictions" * fit.settings.adjust
    return (
        f"Survival curves are Kaplan-Meier estimates under {weights}. The restricted mean survival "
        "time is the area under each up to the horizon, and the hazard ratio comes from a Cox "
        "model of the arm alone, under the same weights and with Breslow's handling of ties. Both "
        f"have {clusters} (sandwich) standard errors that take the weights as fixed{uncorrected}."
    )
