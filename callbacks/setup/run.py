"""Checking the form as it changes, and starting the run."""

from typing import Any

from dash import Input, Output, callback, no_update, set_props

from callbacks.access import add_own_run
from callbacks.browser import go_to, in_browser
from callbacks.setup.review import review
from callbacks.setup.table import open_upload
from layouts.addresses import run_address
from layouts.setup.bar import Remark, bar
from layouts.setup.choices import Choices

in_browser("setup.checked", Input("checked", "data"))
in_browser("setup.run", Input("run", "n_clicks"))


@callback(Output("checks", "children"), Output("checked", "data"), Input("choices", "data"))
def check(choices: Choices) -> tuple[Any, Any]:
    return _told(review(open_upload(choices), choices, to_run=False).remarks, choices, False)


@callback(
    Output("checks", "children", allow_duplicate=True),
    Output("checked", "data", allow_duplicate=True),
    Input("choices-to-run", "data"),
    prevent_initial_call=True,
)
def run(choices: Choices) -> tuple[Any, Any]:
    set_props("run", {"loading": False})
    upload = open_upload(choices)
    remarks, request = review(upload, choices, to_run=True)
    if request is None:
        return _told(remarks, choices, True)
    started = add_own_run(upload, *request)
    started.job().start()
    set_props("run", {"loading": True})
    go_to(run_address(started))
    return no_update, no_update


def _told(remarks: list[Remark], choices: Choices, to_run: bool) -> tuple[Any, dict[str, Any]]:
    """The bar, and what the browser needs to open and mark the fields of a refusal."""
    refused = [field for each in remarks if each.tone == "error" for field in each.fields]
    column = next((each.column for each in remarks if each.tone == "error"), None)
    checked = {
        "revision": choices["revision"],
        "refused": refused,
        "column": column,
        "toRun": to_run,
    }
    return bar(remarks), checked
