"""Filling the last card of the Subgroups tab."""

from typing import Any

from dash import Input

from ahb.fit.fit import Fit
from ahb.runs.run import Run
from callbacks.access import fills
from layouts.subgroups.forest import subgroups_view
from layouts.view import view_id


@fills("subgroups-holder", *(Input(view_id(key), "data") for key in ("by", "bands")), at_once=True)
def show_subgroups(run: Run, fit: Fit, by: str, bands: str) -> Any:
    return subgroups_view(fit, by, int(bands))
