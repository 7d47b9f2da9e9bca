"""Downloading a run and what is made from it, and creating and revoking its link."""

from typing import Any

from dash import Input, Output, State, callback, clientside_callback
from flask import Blueprint, Response, request, send_file

from ahb.diagnostics.characteristics import quantities
from ahb.errors import InputError
from ahb.exports.catalogue import EXPORTS
from ahb.exports.registry import download, download_name, run_file_name
from ahb.fit.fit import Fit
from ahb.runs.downloads import export_seconds
from ahb.runs.refusals import ReadOnlyError
from ahb.runs.run import Run
from ahb.runs.shares import revoke, share, share_token
from callbacks.access import open_item, workspace
from callbacks.downloads import file_or_job, refuse
from callbacks.guard import gate
from layouts.addresses import shared_address
from layouts.share.page import reach_note

routes = Blueprint("downloads", __name__)
routes.register_error_handler(InputError, refuse)


@routes.get("/api/runs/<run_id>/exports/<what>.<ending>")
def send_export(run_id: str, what: str, ending: str) -> Response:
    run = open_item(Run, run_id)
    if run.shared and not (what in EXPORTS and EXPORTS[what].is_for_readers):
        raise ReadOnlyError
    fit, small_groups = workspace().fit(run), request.args.get("small_groups") == "true"
    options = {"medians": _medians(fit, request.args.get("medians")), "small_groups": small_groups}
    annotations = run.annotations
    arguments: dict[str, Any] = {"what": what, "ending": ending, **options}
    return file_or_job(
        run,
        run.job("export"),
        arguments,
        download_name(annotations.name, what, ending),
        export_seconds(fit, annotations, what, ending),
        lambda: download(fit, annotations, **arguments).data,
    )


def _medians(fit: Fit, marks: str | None) -> list[str] | None:
    """From a 0 or a 1 for each number. Hundreds of names would not fit in an address."""
    if marks is None:
        return None
    if len(marks) != len(names := quantities(fit)):
        raise InputError("This choice of medians is for another run. Reload the page.")
    return [name for name, mark in zip(names, marks, strict=True) if mark == "1"]


@routes.get("/api/runs/<run_id>/run.ahb")
def send_run(run_id: str) -> Response:
    run = open_item(Run, run_id, to_change=True)  # the whole table is not for readers
    name, mime = run_file_name(run.name), "application/octet-stream"
    return send_file(run.packed(), mime, as_attachment=True, download_name=name)


@callback(
    Output("link-text", "value"),
    Output("link-holder", "hidden"),
    Output("link-button", "children"),
    Output("link-copy", "children"),
    Output("link-reach", "children"),
    Input("link-button", "n_clicks"),
    State("link-text", "value"),
    State("run-id", "data"),
)
def show_link(clicks: int | None, shown_link: str, run_id: str) -> tuple[Any, ...]:
    """The button does what it said, even if another tab has changed the link since."""
    run = open_item(Run, run_id, to_change=True)
    if clicks:
        (revoke if shown_link else share)(run)
    token, site = share_token(run), gate().public_url or request.host_url.removesuffix("/")
    link, button = (site + shared_address(token), "Revoke") if token else ("", "Create a link")
    return link, not link, button, "Copy", reach_note(bool(gate().passcode))


clientside_callback(
    "(mode, addresses) => [addresses[mode], mode === 'report']",
    Output("report-download", "href"),
    Output("report-records", "hidden"),
    Input("report-mode", "value"),
    State("report-addresses", "data"),
)
clientside_callback(
    """(chosen, small_groups, numbers) => {
        const medians = numbers.map(({ value }) => +chosen.includes(value)).join("");
        return [JSON.stringify({ medians, small_groups }), !small_groups];
    }""",
    Output("paper-choices", "children"),
    Output("paper-warning", "hidden"),
    Input("paper-medians", "value"),
    Input("paper-small-groups", "checked"),
    State("paper-medians", "data"),
)
