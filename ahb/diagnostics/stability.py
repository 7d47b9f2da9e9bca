"""The estimate again under other seeds and other values of gamma."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ahb.boxes.solve import Progress, solve_boxes
from ahb.diagnostics.balance import worst_smd
from ahb.diagnostics.reruns import has_built_in_model, one_of, rerun_settings, silent
from ahb.effects.average import average_effects
from ahb.errors import InputError
from ahb.fit.distance import gamma_rule
from ahb.fit.fit import Fit
from ahb.fit.pipeline import run_match
from ahb.fit.words import amounts
from ahb.settings import Settings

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
) -> dict[str, Any]:
    """Rerun everything under `seeds` further seeds, and the boxes under each relative gamma.

    A fit made with a `model` or a `training` table needs them again for its seeds to be varied.
    """
    if isinstance(seeds, bool) or not isinstance(seeds, int | np.integer) or seeds < 0:
        raise InputError(f"seeds must count the further seeds to try, such as 4, not {seeds!r}.")
    if not isinstance(relative_gammas, Iterable):
        raise InputError(f"relative_gammas must be a list of numbers, not {relative_gammas!r}.")
    for name, given, needed in (
        ("model", model, not has_built_in_model(fit)),
        ("training", training, fit.provenance.training == "separate table"),
    ):
        if given is not None and not needed:
            raise InputError(f"This result was made without {name}=. Leave it out here too.")
    settings, notes = rerun_settings(fit)
    if seeds and (obstacle := _why_not_refit(fit, model, training)):
        seeds = 0
        notes.append(f"Seeds are not varied: {obstacle}")
    plans = [
        ("seed", replace(settings, seed=(settings.seed + k + 1) % 2**32)) for k in range(seeds)
    ]
    plans += [("gamma", replace(settings, gamma=None, relative_gamma=g)) for g in relative_gammas]
    if not plans:
        raise InputError(" ".join([*notes, "There is nothing to vary. Give seeds or gammas."]))

    runs = [_record("reported", f"Reported (seed {settings.seed})", fit)]
    for place, (kind, plan) in enumerate(plans):
        label = f"Seed {plan.seed}" if kind == "seed" else f"Relative gamma {plan.relative_gamma:g}"
        report = one_of(progress, label, place, len(plans))
        try:
            if kind == "seed":
                run = run_match(
                    fit.table,
                    fit.study.roles,
                    plan,
                    model=model,
                    training=training,
                    progress=report,
                )
            else:
                run = _with_other_boxes(fit, plan, report)
        except InputError as error:
            notes.append(f"{label} gave no estimate. {error}")
        else:
            runs.append(_record(kind, label, run))
    progress("Done", 1.0)
    if len(runs) == 1:
        raise InputError(" ".join(notes))
    return {"runs": runs, **_summary(fit, runs), "notes": notes}


def _why_not_refit(fit: Fit, model: Any, training: pd.DataFrame | None) -> str | None:
    source = fit.provenance.outcome_model
    if source == "supplied":
        return "the predictions were supplied, so they cannot be fitted again."
    if not has_built_in_model(fit) and model is None:
        return f"the result does not keep your model ({source}). In Python, pass model= again."
    if fit.provenance.training == "separate table" and training is None:
        return "the result does not keep the training table. In Python, pass training= again."
    return None


def _with_other_boxes(fit: Fit, settings: Settings, progress: Progress) -> Fit:
    """Only `settings`, `boxes` and `averages` are new. Gamma does not change who has a box."""
    with threadpool_limits(1, "blas"):
        rule = gamma_rule(fit.scale, settings)
        solved = solve_boxes(fit.problem, fit.focal, rule, settings, progress)
        # Where a search under width limits finds nothing, the unit's first box still serves.
        boxes = np.where(np.isfinite(solved.objective)[:, None], solved.boxes, fit.boxes)
        averages = average_effects(
            fit.study, fit.predictions, fit.grid, fit.focal, boxes, fit.effect.estimand
        )
    return replace(fit, settings=settings, boxes=boxes, averages=averages)


def _record(kind: str, label: str, run: Fit) -> dict[str, Any]:
    effect, gamma = run.effect, gamma_rule(run.scale, run.settings)[0]
    return {
        "kind": kind,
        "label": label,
        "seed": run.settings.seed,
        "gamma": None if np.isnan(gamma) else float(gamma),
        **{name: getattr(effect, name) for name in ("estimate", "se", "low", "high")},
        "units": len(run.units),
        "worst_smd": worst_smd(run.study, run.weights, run.settings.estimand)[0],
    }


def _summary(fit: Fit, runs: list[dict[str, Any]]) -> dict[str, Any]:
    effect, show = fit.effect, amounts(fit)
    estimates = np.array([run["estimate"] for run in runs])
    by_seed = [run["estimate"] for run in runs if run["kind"] != "gamma"]
    shift = float(np.abs(estimates - effect.estimate).max())
    stable = bool(shift <= LARGEST_STABLE_SHIFT * effect.se + 1e-9 * fit.study.y.std())
    kinds = {run["kind"] for run in runs}
    varied = " and ".join(
        words for kind, words in (("seed", "seeds"), ("gamma", "values of gamma")) if kind in kinds
    )
    text = (
        f"Across {varied} the estimate runs from {show.interval(estimates.min(), estimates.max())}"
        f", {'within' if stable else 'and moves by more than'} one standard error "
        f"({show(effect.se)}) {'of' if stable else 'from'} the reported {show(effect.estimate)}."
    )
    return {
        "seed_sd": float(np.std(by_seed, ddof=1)) if len(by_seed) > 1 else None,
        "largest_shift": shift,
        "stable": stable,
        "text": text if stable else f"{text} Report that range beside the interval.",
    }
