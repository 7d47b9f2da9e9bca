"""Filling the Subgroups tab with what the search for differing effects found."""

from typing import Any

from dash import Input

from ahb.fit.fit import Fit
from ahb.runs.needs import modifier_needs
from ahb.runs.precomputed import is_ready
from ahb.runs.run import Run
from callbacks.access import fills
from layouts.better import BETTER, as_better
from layouts.check_job import awaited, check_id
from layouts.subgroups.for_whom import answer_view, findings_view, modifiers_view, targeting_view

_RESULT = Input(check_id("result", "heterogeneity"), "data")


@fills("differ-result", _RESULT)
def show_answer(run: Run, fit: Fit, _result: int) -> Any:
    return answer_view(fit, run.annotations.heterogeneity)


@fills("for-whom", _RESULT)
def show_findings(run: Run, fit: Fit, _result: int) -> Any:
    return findings_view(run, fit, run.annotations.heterogeneity)


@fills("modifiers-holder", Input("modifiers-ready", "data"), at_once=True)
def show_modifiers(run: Run, fit: Fit, _ready: str | None) -> Any:
    """After the rest, since each dot is an estimate of its own."""
    found = run.annotations.heterogeneity
    if not is_ready(run, fit, "modifiers", modifier_needs(found)):
        return awaited("modifiers", "modifiers-ready")
    return found and modifiers_view(fit, found)


@fills("targeting-holder", Input(BETTER, "data"))
def show_targeting(run: Run, fit: Fit, better: object) -> Any:
    found = run.annotations.heterogeneity
    return found and targeting_view(fit, found, as_better(better))
