"""What changes on the Outcomes tab."""

import json
import secrets
from typing import Any

from dash import ALL, Input, Output, State, callback, clientside_callback, ctx, no_update

from ahb.fit.fit import Fit
from ahb.runs.run import Run
from callbacks.access import fills, open_fit, open_item
from layouts.check_job import argument_id, check_id
from layouts.diagnostics.reruns import event_choices
from layouts.outcomes.form import field_id, fields_in_use, horizon_hint
from layouts.outcomes.page import outcomes_view, remove_id, survival_view
from layouts.view import view_id


@fills("survival-holder", Input(view_id("curves"), "data"), at_once=True)
def show_survival(run: Run, fit: Fit, shown: str) -> Any:
    return survival_view(fit, shown)


@fills("outcomes-holder", Input("outcomes-changed", "data"), at_once=True)
def show_outcomes(run: Run, fit: Fit, _changed: str) -> Any:
    return outcomes_view(run, fit)


@callback(
    Output("outcomes-changed", "data"),
    Input(check_id("result", "outcome"), "data"),
    Input(remove_id(ALL), "n_clicks"),
    State("run-id", "data"),
    prevent_initial_call=True,
)
def change(_result: int, clicks: list[int | None], run_id: str) -> Any:
    """A job has added an outcome, or a button asks to remove one."""
    run = open_item(Run, run_id, to_change=True)
    pressed = [button["id"]["key"] for button in ctx.inputs_list[1] if button.get("value")]
    for key in pressed:
        run.remove_outcome(*json.loads(bytes.fromhex(key)))
    is_added = check_id("result", "outcome") in ctx.triggered_prop_ids.values()
    return secrets.token_hex(4) if pressed or is_added else no_update


@callback(
    Output(field_id(ALL), "hidden"),
    Output(argument_id("outcome", "event"), "data"),
    Output(argument_id("outcome", "event"), "value"),
    Output(argument_id("outcome", "horizon"), "placeholder"),
    Input(argument_id("outcome", "outcome"), "value"),
    Input(argument_id("outcome", "timing"), "value"),
    State(argument_id("outcome", "event"), "value"),
    State("run-id", "data"),
    prevent_initial_call=True,
)
def show_fields(column: str | None, timing: str, event: str | None, run_id: str) -> tuple[Any, ...]:
    fit = open_fit(run_id)
    used, choices = fields_in_use(fit, column, timing), event_choices(fit, column)
    hidden = [each["id"]["name"] not in used for each in ctx.outputs_list[0]]
    is_offered = any(choice["value"] == event for choice in choices)
    return hidden, choices, no_update if is_offered else None, horizon_hint(fit, column)


# What described one column must not pass to the next. A reply could overtake the user's typing.
clientside_callback(
    "() => ['', null, null]",
    Output(argument_id("outcome", "outcome_unit"), "value"),
    Output(argument_id("outcome", "duration"), "value"),
    Output(argument_id("outcome", "end_date"), "value"),
    Input(argument_id("outcome", "outcome"), "value"),
    prevent_initial_call=True,
)
