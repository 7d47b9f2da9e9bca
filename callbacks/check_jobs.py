"""Starting, cancelling and following the jobs that run inside a card."""

import secrets
from typing import Any

from dash import ALL, MATCH, Input, Output, State, callback, ctx, no_update, set_props
from dash.exceptions import PreventUpdate

from ahb.errors import InputError
from ahb.runs.jobs import Job
from ahb.runs.run import Run
from callbacks.access import may_change, open_fit, open_item, open_people, open_subject
from callbacks.browser import in_browser
from layouts import check_job
from layouts.check_job import AWAITED, NAMES, argument_id, check_id
from layouts.outcomes.form import outcome_arguments
from layouts.parts import notice

_START_UNASKED = ("comparison", "heterogeneity")


def _kind(button: dict[str, str]) -> str:
    if button["kind"] not in NAMES:
        raise PreventUpdate
    return button["kind"]


def _job(run: Run, kind: str) -> Job:
    if kind in AWAITED and not may_change(run):  # no reader's page waits for one
        raise PreventUpdate
    return open_people(run.id).writing if kind == "list" else run.job(kind)


@callback(
    Output(check_id("pressed", MATCH), "data"),
    Input(check_id("button", MATCH), "n_clicks"),
    State(argument_id(MATCH, ALL), "value"),
    State(check_id("button", MATCH), "id"),
    State(check_id("running", MATCH), "data"),
    State("run-id", "data"),
    prevent_initial_call=True,
)
def press(
    clicks: int | None, _values: list[Any], button: dict[str, str], running: bool, run_id: str
) -> dict[str, str]:
    """The button does what it said when pressed, even if the job has ended since."""
    if not clicks:
        raise PreventUpdate
    kind, answer = _kind(button), {"press": secrets.token_hex(4)}
    arguments = {field["id"]["name"]: field.get("value") for field in ctx.states_list[0]}
    try:
        job = _job(open_item(Run, run_id, to_change=True), kind)
        if running:
            job.cancel()
        elif kind in AWAITED:
            if job.arguments:  # they go with a list that is deleted
                job.start(**job.arguments)
        elif kind == "outcome":
            job.start(**outcome_arguments(open_fit(run_id), arguments))
        elif kind == "placebo" and not arguments["outcome"]:
            raise InputError("Choose an outcome from before the treatment first.")
        else:
            job.start(**arguments)
    except InputError as refusal:
        answer["refusal"] = str(refusal)
    return answer


def fill_job_slot(name: str, then: str) -> None:
    """Wires a `job_slot`. `then` names the JavaScript function that takes up the result."""

    @callback(
        Output(f"{name}-job", "children"), Input(f"{name}-asked", "data"), prevent_initial_call=True
    )
    def show_job(asked: dict[str, str] | None) -> Any:
        return asked and check_job.awaited(asked["kind"], f"{name}-ready")

    in_browser(then, Input(f"{name}-ready", "data"))


def start_unasked(run: Run, kind: str) -> None:
    """On the first visit, but not again after a cancel or a failure."""
    is_new = run.job(kind).status().state == "new"
    if is_new and may_change(run) and not run.annotations.check(kind):
        open_item(Run, run.id, to_change=True).job(kind).start()


@callback(
    Output(check_id("status", MATCH), "children"),
    Output(check_id("button", MATCH), "children"),
    Output(check_id("button", MATCH), "variant"),
    Output(check_id("controls", MATCH), "hidden"),
    Output(check_id("poll", MATCH), "disabled"),
    Output(check_id("running", MATCH), "data"),
    Output(check_id("result", MATCH), "data"),
    Input(check_id("poll", MATCH), "n_intervals"),
    Input(check_id("pressed", MATCH), "data"),
    State(check_id("button", MATCH), "id"),
    State(check_id("result", MATCH), "data"),
    State(check_id("then", MATCH), "data"),
    State("run-id", "data"),
)
def follow(
    _ticks: int,
    pressed: dict[str, str] | None,
    button: dict[str, str],
    shown: int,
    then: str | None,
    run_id: str,
) -> tuple[Any, ...]:
    kind, run = _kind(button), open_subject(Run, run_id)
    if kind in _START_UNASKED:
        start_unasked(run, kind)
    # The status first: a job that has ended has already saved its result.
    status, may_run = _job(run, kind).status(), may_change(run)
    if kind == "list" and status.state == "new":  # its list was deleted or replaced
        set_props("download-asked", {"data": None})
    result = (status.state == "done" or None) if kind in AWAITED else run.annotations.check(kind)
    has_result, running = bool(result), status.state == "running"
    view = check_job.status_view(kind, status, has_result, may_run)
    if pressed and "refusal" in pressed and not running:
        view = notice("error", pressed["refusal"])
    latest = check_job.fingerprint(result)
    if then and result and latest != shown:
        set_props(then, {"data": secrets.token_hex(4)})
    look = check_job.button_look(kind, status, has_result)
    hidden = not check_job.has_controls(kind, status, has_result, may_run)
    return view, *look, hidden, not running, running, no_update if latest == shown else latest
