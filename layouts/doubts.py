"""The checks' verdict, on the tabs that build on the match. callbacks/doubts.py fills it in."""

from typing import Any

from dash import dcc, html

from ahb.fit.fit import Fit
from ahb.runs.needs import CHECKS
from ahb.runs.precomputed import is_ready
from ahb.runs.run import Run
from ahb.wording.checks import failed_text
from layouts import remembered
from layouts.addresses import run_address
from layouts.check_job import awaited
from layouts.explore.headline import doubts_text
from layouts.parts import caption, div, notice

DOUBTS, CHECKED = "run-doubts", "run-checked"


def doubts_holder() -> html.Div:
    return div("doubts", dcc.Store(CHECKED), html.Div(id=DOUBTS))


def doubts_view(run: Run, fit: Fit) -> Any:
    if not is_ready(run, fit, "checks", CHECKS):
        unchecked = caption("All of this rests on the match, whose checks have not finished.")
        return div("stack", unchecked, awaited("checks", CHECKED))
    verdict = remembered.verdict(fit, run.annotations)
    link = dcc.Link("Open Diagnostics", href=run_address(run, "diagnostics"))
    if failed := failed_text(verdict):
        return notice(
            "warning", html.Strong(f"{doubts_text(verdict).capitalize()}. "), f"{failed} ", link
        )
    found = f"call for care ({doubts_text(verdict)})"
    if verdict["level"] == "ok":
        found = "found no problem, but cannot rule out a hidden confounder"
    return caption(f"All of this rests on the match, whose checks {found}. ", link)
