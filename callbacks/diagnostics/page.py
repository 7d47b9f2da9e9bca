"""What changes on the Diagnostics tab."""

from typing import Any

from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback
from dash.exceptions import PreventUpdate

from ahb.runs.run import Run
from callbacks.access import open_annotations, open_fit, open_item
from layouts.check_job import argument_id, check_id
from layouts.diagnostics import balance, overlap, reruns
from layouts.diagnostics.verdict import verdict_view
from layouts.view import view_id

_RUN = State("run-id", "data")
_PLACEBO, _STABILITY = (Input(check_id("result", k), "data") for k in ("placebo", "stability"))


@callback(Output("verdict", "children"), _PLACEBO, _STABILITY, _RUN, prevent_initial_call=True)
def show_verdict(_placebo: Any, _stability: Any, run_id: str) -> Any:
    return verdict_view(open_fit(run_id), open_annotations(run_id))


@callback(
    Output("love-holder", "children"),
    Input(view_id("statistic"), "data"),
    _RUN,
    prevent_initial_call=True,
)
def show_love_plot(statistic: str, run_id: str) -> Any:
    return balance.love_view(open_fit(run_id), statistic)


@callback(
    Output("term-holder", "children"),
    Input(view_id("term"), "data"),
    _RUN,
    prevent_initial_call=True,
)
def show_term(term: str, run_id: str) -> Any:
    return balance.term_view(open_fit(run_id), term)


@callback(
    Output("balance-holder", "children"),
    Input("balance-fold", "n_clicks"),
    _RUN,
    prevent_initial_call=True,
)
def show_balance_table(clicks: int | None, run_id: str) -> Any:
    """When it is first unfolded: its many cells would slow the page's opening."""
    if not clicks:
        raise PreventUpdate
    return balance.balance_table(open_fit(run_id))


@callback(
    Output("poor-holder", "children"), Input("poor-page", "value"), _RUN, prevent_initial_call=True
)
def show_poorly_matched(page: int, run_id: str) -> Any:
    return overlap.poor_view(open_item(Run, run_id), open_fit(run_id), page)


@callback(Output("placebo-result", "children"), _PLACEBO, _RUN, prevent_initial_call=True)
def show_placebo(_result: Any, run_id: str) -> Any:
    return reruns.placebo_view(open_annotations(run_id).placebo)


@callback(
    Output(argument_id("placebo", "event"), "data"),
    Output(argument_id("placebo", "event"), "value"),
    Output("placebo-event", "hidden"),
    Input(argument_id("placebo", "outcome"), "value"),
    State(argument_id("placebo", "event"), "value"),
    _RUN,
)
def ask_for_event(column: str | None, event: str | None, run_id: str) -> tuple[Any, ...]:
    choices = reruns.event_choices(open_fit(run_id), column)
    return choices, event if event in choices else None, not choices


@callback(Output("stability-result", "children"), _STABILITY, _RUN, prevent_initial_call=True)
def show_stability(_result: Any, run_id: str) -> Any:
    return reruns.stability_view(open_fit(run_id), open_annotations(run_id).stability)


clientside_callback(
    ClientsideFunction("diagnostics", "pickTerm"),
    Input("love", "clickData"),
    prevent_initial_call=True,
)
