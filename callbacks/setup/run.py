"""Checking the form as it changes, and starting the run."""

from typing import Any

from dash import Input, Output, callback, no_update, set_props

from callbacks.access import add_own_run
from callbacks.browser import go_to, in_browser
from callbacks.setup.review import carried_outcomes, review
from callbacks.setup.table import open_upload
from layouts.addresses import run_address
from layouts.setup.bar import Remark, bar
from layouts.setup.choices import Choices

# Two stores, since Dash holds back a store's news while another reply to it is due.
in_browser("setup.checked", Input("checked", "data"))
in_browser("setup.checked", Input("checked-to-run", "data"))
in_browser("setup.run", Input("run", "n_clicks"))
in_browser("setup.running", Input("run", "loading"))


@callback(Output("checked", "data"), Input("choices", "data"))
def check(choices: Choices) -> dict[str, Any]:
    return _told(review(open_upload(choices), choices, to_run=False).remarks, choices, False)


@callback(
    Output("checked-to-run", "data"),
    Input("choices-to-run", "data"),
    prevent_initial_call=True,
)
def run(choices: Choices) -> Any:
    set_props("run", {"loading": False})
    upload = open_upload(choices)
    remarks, request = review(upload, choices, to_run=True)
    if request is None:
        return _told(remarks, choices, True)
    started = add_own_run(upload, *request, choices["answers"].get("name"), timing_confirmed=True)
    started.job().start(outcomes=carried_outcomes(choices))
    set_props("run", {"loading": True})
    go_to(run_address(started))
    return no_update


def _told(remarks: list[Remark], choices: Choices, to_run: bool) -> dict[str, Any]:
    """The bar, and what the browser needs to open and mark the fields of a refusal."""
    refused = [field for each in remarks if each.tone == "error" for field in each.fields]
    column = next((each.column for each in remarks if each.tone == "error"), None)
    return {
        "bar": bar(remarks),
        "revision": choices["revision"],
        "refused": refused,
        "column": column,
        "toRun": to_run,
    }
