"""The same analysis on an outcome that the treatment cannot have changed."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ahb.amounts import Amounts
from ahb.diagnostics.circularity import OUTCOME, column_source, encode_column, outcome_columns
from ahb.diagnostics.outcome_values import outcome_sd
from ahb.diagnostics.reruns import one_of, rerun_settings
from ahb.diagnostics.results import Placebo, effect_record
from ahb.errors import InputError, require_name
from ahb.fit.fit import Fit
from ahb.fit.pipeline import run_match, with_held_out
from ahb.progress import Progress, silent
from ahb.roles import Level
from ahb.study.arms import with_levels_in
from ahb.tables.names import column_named


def placebo(
    fit: Fit,
    outcome: str,
    *,
    also_drop: Iterable[str] = (),
    event: Level | None = None,
    model: Any = None,
    progress: Progress = silent,
) -> Placebo:
    """Match again with the pre-treatment column `outcome` as the outcome, not as a covariate.

    `also_drop` names covariates that were computed from it or measured after it.
    """
    roles, outcome = fit.study.roles, str(outcome)
    column_named(fit.table, outcome)
    if fault := _why_no_placebo(fit, outcome):
        raise InputError(
            f'"{outcome}" {fault}, so it cannot be a placebo. Choose a column measured before '
            "treatment, such as an earlier value of the outcome."
        )
    also_drop = [also_drop] if isinstance(also_drop, str) else list(map(str, also_drop))
    for name in also_drop:
        require_name(name, roles.covariates, "covariate")
    dropped = [name for name in roles.covariates if name == outcome or name in also_drop]
    kept = tuple(name for name in roles.covariates if name not in dropped)
    if not kept:
        raise InputError(
            f'A placebo run on "{outcome}" would leave no covariate to match on. Add a covariate '
            "to the study, or choose another column."
        )

    settings, notes = rerun_settings(fit)
    widths = {name: width for name, width in (settings.max_width or {}).items() if name in kept}
    settings = replace(
        settings,
        exact_on=tuple(name for name in settings.exact_on if name in kept),
        quantities=tuple(name for name in settings.quantities if name in kept),
        max_width=widths or None,
        outcome_model=settings.outcome_model if model is None else "stack",
    )
    if settings.gamma is not None:
        settings = replace(settings, gamma=None, relative_gamma=settings.gamma / fit.scale.spread)
        notes.append("Gamma was in the real outcome's units, so it is rescaled to the placebo's.")
    # The real run's rows, held-out ones included, less those without the placebo outcome.
    table = fit.table.iloc[np.sort(with_held_out(fit).positions)]
    roles = with_levels_in(table, roles)
    placebo_roles = replace(roles.with_outcome(outcome), covariates=kept, event=event)
    report = one_of(progress, f"Placebo run on {roles.label(outcome)}", 0, 1)
    run = run_match(table, placebo_roles, settings, model=model, progress=report)
    found: Placebo = {
        "outcome": outcome,
        **effect_record(run.effect),
        "unmatched": effect_record(run.steps["unmatched"]),
        "standardised": run.effect.estimate / outcome_sd(run.outcome),
        "passed": bool(run.effect.low <= 0 <= run.effect.high),
        "units": len(run.units),
        "dropped": dropped,
        "text": "",
        "notes": [*_source_notes(fit, model), *notes, *(finding.text for finding in run.findings)],
    }
    return found | {"text": placebo_text(found, run.amounts)}


def taken_columns(fit: Fit) -> dict[str | None, str]:
    """Those that their role rules out as placebos, with that role."""
    roles = fit.study.roles
    return {
        **dict.fromkeys(outcome_columns(fit), "part of the study's outcome"),
        roles.outcome: "the study's outcome",
        roles.treatment: "the study's treatment",
        roles.sample_weight: "the study's sampling weight",
    }


def _why_no_placebo(fit: Fit, name: str) -> str | None:
    if role := taken_columns(fit).get(name):
        return f"is {role}"
    # An earlier value may follow a plain outcome closely, but a time to an event has none.
    if fit.outcome.follow_up and column_source(fit, encode_column(fit, name)) == OUTCOME:
        return "gives away the study's outcome"
    return None


def _source_notes(fit: Fit, model: Any) -> list[str]:
    notes = []
    if model is None and not fit.provenance.built_in_model:
        source = fit.provenance.outcome_model
        why = (
            "The supplied predictions are of the real outcome"
            if source == "supplied"
            else f"The result does not keep your model ({source})"
        )
        notes.append(
            f"{why}, so the placebo run uses the default stack. It tests the covariates, not "
            "your model; in Python, pass model= to test that."
        )
    if fit.provenance.separate_training:
        notes.append("The result does not keep the training table, so this run is cross-fitted.")
    return notes


def placebo_text(placebo: Placebo, show: Amounts) -> str:
    name, interval = placebo["outcome"], show.interval(placebo["low"], placebo["high"])
    found = f"{show(placebo['estimate'])} (95% interval {interval})"
    if placebo["passed"]:
        return (
            f'The placebo run finds no clear effect on "{name}": {found}. That does not rule out '
            "a bias of any size inside this interval."
        )
    return (
        f'The placebo run fails: it finds an effect of {found} on "{name}", which the treatment '
        "cannot have changed. The other covariates do not make the arms comparable on it, so "
        "the real estimate may be biased too."
    )
