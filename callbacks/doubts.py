"""Filling in the checks' verdict after the rest of a tab, since the checks take a while."""

from typing import Any

from dash import Input

from ahb.fit.fit import Fit
from ahb.runs.run import Run
from callbacks.access import fills
from layouts.doubts import CHECKED, DOUBTS, doubts_view


@fills(DOUBTS, Input(CHECKED, "data"), at_once=True)
def show_doubts(run: Run, fit: Fit, _checked: str | None) -> Any:
    return doubts_view(run, fit)
