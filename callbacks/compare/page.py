"""Filling the Compare tab."""

from typing import Any

from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback

from ahb.runs.run import Run
from callbacks.access import open_annotations, open_fit, open_item
from layouts.check_job import check_id
from layouts.compare.matches import matches_view
from layouts.compare.methods import comparison_view
from layouts.view import view_id

_RUN = State("run-id", "data")


@callback(
    Output("comparison-result", "children"),
    Input(check_id("result", "comparison"), "data"),
    _RUN,
    prevent_initial_call=True,
)
def show_comparison(_result: Any, run_id: str) -> Any:
    return comparison_view(open_fit(run_id), open_annotations(run_id).comparison)


@callback(Output("matches-holder", "children"), Input(view_id("unit"), "data"), _RUN)
def show_matches(unit: str, run_id: str) -> Any:
    return matches_view(open_item(Run, run_id), open_fit(run_id), unit)


clientside_callback(
    ClientsideFunction("explore", "findUnit"),
    Output("compare-unit", "value"),
    Input("compare-unit", "n_submit"),
    State("compare-unit", "value"),
    prevent_initial_call=True,
)
