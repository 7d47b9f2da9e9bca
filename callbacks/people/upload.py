"""Taking a list of new people, and following, repeating or deleting its scoring."""

import secrets
from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, no_update
from dash.exceptions import PreventUpdate
from flask import Blueprint, request

from ahb.errors import InputError, require_name
from ahb.runs.run import Run
from ahb.tables.limits import check_file_size
from ahb.tables.reading import make_read_options
from ahb.tables.reading.record import given
from callbacks.access import open_people, workspace
from callbacks.browser import in_browser
from callbacks.downloads import refuse
from layouts.parts import notice
from layouts.people.upload import action_id, file_view, option_id, progress_view
from layouts.view import view_id

routes = Blueprint("people_uploads", __name__)
routes.register_error_handler(InputError, refuse)


@routes.post("/api/runs/<run_id>/people")
def receive_list(run_id: str) -> tuple[dict[str, bool], int]:
    private = open_people(run_id)
    name = request.args.get("name", "").strip()[: Run.LONGEST_NAME] or "Untitled"
    check_file_size(name, request.content_length or 0)
    private.receive(name, request.stream)
    return {"received": True}, 201


@callback(
    Output("people-acted", "data"),
    Input(action_id(ALL), "n_clicks"),
    State(option_id(ALL), "value"),
    State("run-id", "data"),
    prevent_initial_call=True,
)
def act(_clicks: list[int | None], _values: list[Any], run_id: str) -> dict[str, str]:
    pressed = [each["id"]["action"] for each in ctx.inputs_list[0] if each.get("value")]
    if not pressed:
        raise PreventUpdate
    private, answer = open_people(run_id), {"press": secrets.token_hex(4)}
    try:
        if "delete" in pressed:
            private.delete()
        elif "cancel" in pressed:
            private.job.cancel()
        else:
            typed = {each["id"]["name"]: each.get("value") for each in ctx.states_list[0]}
            private.score(**_choices(private.job.arguments, typed))
    except InputError as refusal:
        answer["refusal"] = str(refusal)
    return answer


def _choices(earlier: dict[str, Any], typed: dict[str, Any]) -> dict[str, Any]:
    """The ID column has a field only once the file has been read."""
    unknown_levels = typed.pop("unknown_levels", "refuse")
    require_name(unknown_levels, ("refuse", "flag"), "`unknown_levels`")
    return {
        "name": earlier.get("name", "Untitled"),
        "id_column": (typed.pop("id_column") or "") if "id_column" in typed else None,
        "unknown_levels": unknown_levels,
        "reading": given(make_read_options(**typed)),
    }


@callback(
    Output("people-file", "children"),
    Output("people-drawn", "data"),
    Output("people-progress", "children"),
    Output("people-refusal", "children"),
    Output("people-poll", "disabled"),
    Output("people-scored", "data"),
    Input("people-poll", "n_intervals"),
    Input("people-uploaded", "data"),
    Input("people-acted", "data"),
    State("people-drawn", "data"),
    State("people-scored", "data"),
    State("run-id", "data"),
)
def follow(
    _ticks: int,
    _uploaded: object,
    acted: dict[str, str] | None,
    drawn: list[Any] | None,
    scored: str | None,
    run_id: str,
) -> tuple[Any, ...]:
    """The fields are drawn again only when the job has changed, so nothing typed is lost."""
    private = open_people(run_id)
    status, choices = private.job.status(), private.job.arguments
    choices.pop("key", None)
    scoring = private.scoring if status.state == "done" else None
    token = scoring.token if scoring else None
    panel: Any = no_update
    if (state := [status.state, status.message, token, choices]) != drawn:
        panel = file_view(workspace().fit(private.run), status, choices, scoring)
    refusal = (acted or {}).get("refusal") if ctx.triggered_id == "people-acted" else None
    return (
        panel,
        state,
        progress_view(status),
        refusal and notice("error", refusal),
        status.state != "running",
        no_update if token == scored else token,
    )


in_browser(
    "people.showMode",
    Output("people-list-mode", "hidden"),
    Output("people-one-mode", "hidden"),
    Input(view_id("for"), "data"),
    State("people-list-mode", "id"),
)
