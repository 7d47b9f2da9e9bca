"""The Runs page: keeping the list current, and renaming, rerunning and deleting."""

import secrets
from typing import Any

from dash import ALL, Input, Output, State, callback, clientside_callback, ctx, no_update, set_props

from ahb.errors import InputError
from ahb.runs.refusals import NotFoundError
from ahb.runs.run import Run
from ahb.runs.upload import Upload
from callbacks.access import open_item, own_runs, own_unused_uploads, workspace
from callbacks.jobs import set_up_again
from callbacks.retries import is_retry
from callbacks.visitor import is_author, is_owner
from layouts.runs.listing import action_id, listing

_CHOSEN = State("runs-chosen", "data")
_AS_OWNER = "This browser is the owner, so it sees every run in the workspace."
_AS_VISITOR = "The runs of this browser. Whoever started this server can see them too."


@callback(
    Output("runs-list", "children"),
    Output("runs-listed", "data"),
    Output("runs-poll", "disabled"),
    Output("runs-whose", "children"),
    Input("runs-poll", "n_intervals"),
    Input("runs-changed", "data"),
    State("runs-listed", "data"),
)
def show_runs(_ticks: int, _changed: str, listed: list[Any] | None) -> tuple[Any, ...]:
    runs, uploads = own_runs(), own_unused_uploads()
    active = [
        [run.id, job.kind, status.stage, status.place]
        for run in runs
        for job in run.jobs()
        if (status := job.status()).state == "running"
    ]
    if ctx.triggered_id == "runs-poll" and active == listed:
        return no_update, no_update, not active, no_update
    items: list[Run | Upload] = [*runs, *uploads]
    foreign = {item.id for item in items if (by := item.record.author) and not is_author(by)}
    whose = _AS_OWNER if is_owner() else _AS_VISITOR
    return listing(runs, uploads, foreign), active, not active, whose


@callback(Input(action_id(ALL, ALL), "n_clicks"), prevent_initial_call=True)
def act(_clicks: list[int | None]) -> None:
    # Drawing the list calls this too, with every button at once.
    if len(ctx.triggered) != 1 or not ctx.triggered[0]["value"]:
        return
    action, item_id = ctx.triggered_id["action"], ctx.triggered_id["item"]
    choice = {"action": action, "item": item_id}
    if action == "delete-upload":
        name = open_item(Upload, item_id, to_change=True).name
        _ask_to_delete(choice, f"The upload “{name}” will be removed from the workspace.")
        return
    run = open_item(Run, item_id, to_change=True)
    if action == "rename":
        set_props("runs-chosen", {"data": choice})
        set_props("rename-text", {"value": run.name, "error": None})
        set_props("rename-dialog", {"opened": True})
    elif action == "rerun":
        set_up_again(run)
    elif action == "delete-run":
        _ask_to_delete(
            choice,
            f"“{run.name}” will be removed with its result, pins, checks and link. Its uploaded "
            "data goes too, unless another run uses it.",
        )
    else:
        run.job(action.removeprefix("cancel-")).cancel()
        _announce(f"Cancelled a job of {run.name}.")


@callback(
    Input("rename-confirm", "n_clicks"),
    Input("rename-text", "n_submit"),
    State("rename-text", "value"),
    _CHOSEN,
    prevent_initial_call=True,
)
def rename(clicks: int | None, submits: int | None, name: str, chosen: dict[str, str]) -> None:
    if not (clicks or submits) or not chosen:
        return
    run = open_item(Run, chosen["item"], to_change=True)
    try:
        run.rename(name or "")
    except InputError as refusal:
        set_props("rename-text", {"error": str(refusal)})
        return
    set_props("rename-dialog", {"opened": False})
    _announce(f"Renamed to {run.name}.")


@callback(Input("delete-confirm", "n_clicks"), _CHOSEN, prevent_initial_call=True)
def delete(clicks: int | None, chosen: dict[str, str] | None) -> None:
    if not clicks or not chosen:
        return
    set_props("delete-dialog", {"opened": False})
    set_props("runs-chosen", {"data": None})
    try:
        if chosen["action"] == "delete-upload":
            workspace().delete_upload(open_item(Upload, chosen["item"], to_change=True))
        elif chosen["action"] == "delete-run":
            workspace().delete_run(open_item(Run, chosen["item"], to_change=True))
    except NotFoundError:
        if not is_retry():
            _announce("")  # the list is out of date
            raise
    _announce("Deleted.")


def _ask_to_delete(choice: dict[str, str], consequence: str) -> None:
    set_props("runs-chosen", {"data": choice})
    set_props("delete-text", {"children": f"{consequence} This cannot be undone."})
    set_props("delete-dialog", {"opened": True})


def _announce(news: str) -> None:
    set_props("runs-news", {"children": news})
    set_props("runs-changed", {"data": secrets.token_hex(4)})


for _dialog in ("rename", "delete"):
    clientside_callback(
        "() => false",
        Output(f"{_dialog}-dialog", "opened"),
        Input(f"{_dialog}-cancel", "n_clicks"),
        prevent_initial_call=True,
    )
