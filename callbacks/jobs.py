"""Following, cancelling and restarting a job, and going back from a run to its set-up."""

from typing import Any

from dash import Input, Output, State, callback, no_update

from ahb.runs.run import Run
from ahb.runs.upload import Upload
from callbacks.access import open_item, open_subject, workspace
from callbacks.browser import go_to, redraw_page
from layouts.addresses import setup_address
from layouts.job import job_progress, poll_milliseconds
from layouts.setup.choices import draft_from_run

_JOB = State("run-id", "data"), State("job", "data")


@callback(
    Output("job-progress", "children"),
    Output("job-poll", "disabled"),
    Output("job-poll", "interval"),
    Input("job-poll", "n_intervals"),
    *_JOB,
    prevent_initial_call=True,
)
def follow(_ticks: int, run_id: str, job: dict[str, Any]) -> tuple[Any, Any, Any]:
    status = open_subject(Run, run_id).job(job["kind"]).status()
    if status.state == "running":
        return job_progress(status, job["stages"]), no_update, poll_milliseconds(status)
    redraw_page()
    return no_update, True, no_update


@callback(Input("job-cancel", "n_clicks"), *_JOB, prevent_initial_call=True)
def cancel(clicks: int | None, run_id: str, job: dict[str, Any]) -> None:
    if clicks:
        open_item(Run, run_id, to_change=True).job(job["kind"]).cancel()


@callback(Input("job-restart", "n_clicks"), *_JOB, prevent_initial_call=True)
def restart(clicks: int | None, run_id: str, job: dict[str, Any]) -> None:
    if clicks:
        stopped = open_item(Run, run_id, to_change=True).job(job["kind"])
        stopped.start(**stopped.arguments)
        redraw_page()


@callback(Input("change-setup", "n_clicks"), State("run-id", "data"), prevent_initial_call=True)
def change_setup(clicks: int | None, run_id: str) -> None:
    if clicks:
        set_up_again(open_item(Run, run_id, to_change=True))


def set_up_again(run: Run) -> None:
    """Go to the form, filled in with this run's choices."""
    run = workspace().give_upload(run)
    upload = open_item(Upload, run.request.upload, to_change=True)
    draft_from_run(upload, run)
    go_to(setup_address(upload))
