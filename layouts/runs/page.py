"""The frame of the Runs page, and its two dialogs. A callback fills in the list."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.runs.run import Run
from layouts.colours import DANGER_BUTTON
from layouts.parts import div
from layouts.start.page import drop_zone
from layouts.view import View

_POLL_MILLISECONDS = 1_000


def runs_page(view: View) -> html.Div:
    title = html.Div([html.H1("Runs"), html.P(id="runs-whose")])
    return div(
        "runs",
        dcc.Store("runs-listed"),
        dcc.Store("runs-changed"),
        dcc.Store("runs-chosen"),
        dcc.Interval("runs-poll", interval=_POLL_MILLISECONDS, disabled=True),
        html.Header([title, drop_zone("Import an .ahb file")], className="page-header"),
        html.Div(id="runs-news", role="status", className="sr"),
        html.Div(html.Div("Loading…", className="waiting"), id="runs-list", className="stack"),
        _rename_dialog(),
        _delete_dialog(),
    )


def _rename_dialog() -> dmc.Modal:
    typing = {"maxLength": Run.LONGEST_NAME, "data-autofocus": True}
    # With `debounce`, Enter sends the text along, so a quick Enter cannot save the old name.
    name = dmc.TextInput(id="rename-text", label="Name", debounce=True, inputProps=typing)
    return _dialog("rename", "Rename the run", name, dmc.Button("Save", id="rename-confirm"))


def _delete_dialog() -> dmc.Modal:
    confirm = dmc.Button("Delete for good", id="delete-confirm", color=DANGER_BUTTON)
    return _dialog("delete", "Delete this?", html.P(id="delete-text"), confirm)


def _dialog(name: str, title: str, content: Any, confirm: dmc.Button) -> dmc.Modal:
    buttons = [dmc.Button("Cancel", id=f"{name}-cancel", variant="default"), confirm]
    return dmc.Modal(
        div("stack", content, html.Div(buttons, className="dialog-buttons")),
        id=f"{name}-dialog",
        title=html.Strong(title),
        centered=True,
        withCloseButton=False,
    )
