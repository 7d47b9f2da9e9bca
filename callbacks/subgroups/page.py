"""Filling the Subgroups tab."""

from typing import Any

from dash import Input, Output, State, callback

from callbacks.access import open_fit
from layouts.subgroups.page import subgroups_view
from layouts.view import view_id


@callback(
    Output("subgroups-holder", "children"),
    Input(view_id("by"), "data"),
    Input(view_id("bands"), "data"),
    State("run-id", "data"),
)
def show_subgroups(by: str, bands: str, run_id: str) -> Any:
    return subgroups_view(open_fit(run_id), by, int(bands))
