"""Filling the Compare tab."""

from typing import Any

from dash import Input, Output, State

from ahb.fit.fit import Fit
from ahb.runs.run import Run
from callbacks.access import fills
from callbacks.browser import in_browser
from layouts.check_job import check_id
from layouts.compare.matches import matches_view
from layouts.compare.methods import comparison_view
from layouts.view import view_id


@fills("comparison-result", Input(check_id("result", "comparison"), "data"))
def show_comparison(run: Run, fit: Fit, _result: int) -> Any:
    return comparison_view(fit, run.annotations.comparison)


@fills(
    "matches-holder", Input(view_id("unit"), "data"), Input("matches-ready", "data"), at_once=True
)
def show_matches(run: Run, fit: Fit, name: str, _ready: str | None) -> Any:
    return matches_view(run, fit, name)


in_browser(
    "explore.findUnit",
    Output("compare-unit", "value"),
    Input("compare-unit", "n_submit"),
    State("compare-unit", "value"),
)
