"""Keeping the answer to "Is a higher outcome better or worse?" with the run."""

from dash import Input, Output, State, callback
from dash.exceptions import PreventUpdate

from ahb.heterogeneity.records import Better
from ahb.runs.run import Run
from callbacks.access import may_change, open_subject
from layouts.better import BETTER, as_better


@callback(
    Output(BETTER, "data"),
    Input("better-choice", "value"),
    State("run-id", "data"),
    prevent_initial_call=True,
)
def choose_better(sent: object, run_id: str) -> Better:
    run = open_subject(Run, run_id)
    if (better := as_better(sent)) is None:
        raise PreventUpdate
    if may_change(run):
        run.annotate("better", better)
    return better
