"""The estimate again under other seeds and other values of gamma."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ahb.boxes.solve import solve_boxes
from ahb.diagnostics.reruns import one_of, rerun_settings
from ahb.diagnostics.results import Rerun, Stability, estimated
from ahb.errors import InputError
from ahb.fit.distance import gamma_rule
from ahb.fit.fit import Fit
from ahb.fit.pipeline import estimate_with, run_match
from ahb.matching.smd import worst_smd
from ahb.options import Spec
from ahb.progress import Progress, silent
from ahb.settings import SPECS, Settings

RELATIVE_GAMMAS = (0.25, 0.5, 1.0, 2.0)
LARGEST_STABLE_SHIFT = 1.0  # in standard errors of the reported estimate


def stability(
    fit: Fit,
    *,
    seeds: int = 4,
    relative_gammas: Iterable[float] = RELATIVE_GAMMAS,
    model: Any = None,
    training: pd.DataFrame | None = None,
    progress: Progress = silent,
) -> Stability:
    """Rerun everything under `seeds` further seeds, and the boxes under each relative gamma.

    A fit made with a `model` or a `training` table needs them again for its seeds to be varied.
    """
    seeds = Spec("Further seeds", "integer", ge=0).checked("seeds", seeds)
    if isinstance(relative_gammas, str) or not isinstance(relative_gammas, Iterable):
        raise InputError(f"relative_gammas must be a list of numbers, not {relative_gammas!r}.")
    for name, given, needed in (
        ("model", model, not fit.provenance.built_in_model),
        ("training", training, fit.provenance.separate_training),
    ):
        if given is not None and not needed:
            raise InputError(f"This result was made without {name}=. Leave it out here too.")
    settings, notes = rerun_settings(fit)
    if seeds and (obstacle := _why_not_refit(fit, model, training)):
        seeds = 0
        notes.append(f"Seeds are not varied: {obstacle}")
    plans: list[tuple[Literal["seed", "gamma"], Settings]] = [
        ("seed", replace(settings, seed=(settings.seed + k + 1) % 2**32)) for k in range(seeds)
    ]
    gammas = (SPECS["relative_gamma"].checked("relative_gamma", g) for g in relative_gammas)
    plans += [("gamma", replace(settings, gamma=None, relative_gamma=g)) for g in gammas]
    if not plans:
        raise InputError(" ".join([*notes, "There is nothing to vary. Give seeds or gammas."]))

    runs = [_rerun("reported", f"Reported (seed {settings.seed})", fit)]
    for place, (kind, plan) in enumerate(plans):
        label = f"Seed {plan.seed}" if kind == "seed" else f"Relative gamma {plan.relative_gamma:g}"
        report = one_of(progress, label, place, len(plans))
        try:
            if kind == "seed":
                roles = fit.study.roles
                run = run_match(
                    fit.table, roles, plan, model=model, training=training, progress=report
                )
                runs.append(_rerun(kind, label, run))
            else:
                runs.append(_with_other_boxes(label, fit, plan, report))
        except InputError as error:
            notes.append(f"{label} gave no estimate. {error}")
    progress("Done", 1.0)
    if len(runs) == 1:
        raise InputError(" ".join(notes))
    return _summary(fit, runs, notes)


def _why_not_refit(fit: Fit, model: Any, training: pd.DataFrame | None) -> str | None:
    source = fit.provenance.outcome_model
    if source == "supplied":
        return "the predictions were supplied, so they cannot be fitted again."
    if not fit.has_matches:
        return "this run was made by an earlier method, and new runs would not be like it."
    if not fit.provenance.built_in_model and model is None:
        return f"the result does not keep your model ({source}). In Python, pass model= again."
    if fit.provenance.separate_training and training is None:
        return "the result does not keep the training table. In Python, pass training= again."
    return None


def _with_other_boxes(label: str, fit: Fit, settings: Settings, progress: Progress) -> Rerun:
    """Gamma does not change who has a box. Where a search finds none, the first still serves."""
    rule = gamma_rule(fit.scale, settings)
    with threadpool_limits(1, "blas"):
        boxes = fit.boxes.updated(solve_boxes(fit.problem, fit.focal, rule, settings, progress))
        matching, estimate = estimate_with(fit, boxes, fit.study, fit.predictions)
    return {
        **_rerun("gamma", label, fit),
        **estimated(estimate.effect(fit.effect.estimand)),
        "gamma": float(rule.fixed),
        "worst_smd": worst_smd(fit.study, matching.weights)[0],
    }


def _rerun(kind: Literal["reported", "seed", "gamma"], label: str, run: Fit) -> Rerun:
    gamma = gamma_rule(run.scale, run.settings).fixed
    return {
        "kind": kind,
        "label": label,
        "seed": run.settings.seed,
        "gamma": None if np.isnan(gamma) else float(gamma),
        **estimated(run.effect),
        "units": len(run.focal),
        "worst_smd": worst_smd(run.study, run.weights)[0],
    }


def _summary(fit: Fit, runs: list[Rerun], notes: list[str]) -> Stability:
    by_seed = [run["estimate"] for run in runs if run["kind"] != "gamma"]
    shift = float(max(abs(run["estimate"] - fit.effect.estimate) for run in runs))
    stable = bool(shift <= LARGEST_STABLE_SHIFT * fit.effect.se + 1e-9 * fit.outcome.values.std())
    return {
        "runs": runs,
        "seed_sd": float(np.std(by_seed, ddof=1)) if len(by_seed) > 1 else None,
        "largest_shift": shift,
        "stable": stable,
        "text": stability_text(fit, runs, stable),
        "notes": notes,
    }


def stability_text(fit: Fit, runs: list[Rerun], stable: bool) -> str:
    effect, show = fit.effect, fit.amounts
    estimates, kinds = [run["estimate"] for run in runs], {run["kind"] for run in runs}
    varied = " and ".join(
        words for kind, words in (("seed", "seeds"), ("gamma", "values of gamma")) if kind in kinds
    )
    text = (
        f"Across {varied} the estimate runs from {show.interval(min(estimates), max(estimates))}"
        f", {'within' if stable else 'and moves by more than'} one standard error "
        f"({show(effect.se)}) {'of' if stable else 'from'} the reported {show(effect.estimate)}."
    )
    return text if stable else f"{text} Report that range beside the interval."
