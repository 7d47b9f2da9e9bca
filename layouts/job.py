"""A job that is running or has stopped. The page is drawn afresh when its state changes."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.runs.jobs import Job, Status
from layouts.parts import aria, div, icon, notice

_GOES_ON = "You can reload or close this page: the work goes on."


def job_view(job: Job, status: Status, title: str, stages: Sequence[str]) -> html.Div:
    """For a page under `run_header`, which may hold one such view."""
    content: list[Any]
    if status.state in ("running", "done"):
        content = [
            html.H2(title),
            html.Div(job_progress(status, stages), id="job-progress"),
            html.P(_GOES_ON, className="caption"),
            dmc.Button("Cancel", id="job-cancel", variant="default"),
            dcc.Interval("job-poll", interval=poll_milliseconds(status)),
        ]
    else:
        heading, message = {
            "failed": ("There is no result", notice("error", status.message)),
            "cancelled": ("Cancelled", notice("info", "You stopped this before it finished.")),
            "new": ("Not started", notice("info", "This has not been run yet.")),
        }[status.state]
        again = "Run" if status.state == "new" else "Run again"
        content = [html.H2(heading), message, dmc.Button(again, id="job-restart")]
    store = dcc.Store("job", data={"kind": job.kind, "stages": list(stages)})
    return div("card narrow job", store, *content)


def poll_milliseconds(status: Status) -> int:
    """A short job's end is seen at once, and a long one or a queue costs the server little."""
    return 500 if status.place or status.seconds > 5 else 150


def job_progress(status: Status, stages: Sequence[str]) -> list[Any]:
    if status.place:
        return [_in_the_queue(status.place)]
    if status.stage and status.stage not in stages:  # such as compiling, which few jobs wait for
        stages = [status.stage, *stages]
    current = stages.index(status.stage) if status.stage in stages else 0
    lines = []
    for position, stage in enumerate(stages):
        if position < current:
            done: list[Any] = [icon("good"), stage, html.Span(" (done)", className="sr")]
            lines.append(html.Li(done, className="done"))
        elif position == current:
            share = html.Span(f"{status.share:.0%}" if status.share else "", className="share")
            spinner = html.Span(className="spinner")
            lines.append(html.Li([spinner, stage, share], **aria(current="step")))
        else:
            lines.append(html.Li([html.Span(className="pending"), stage]))
    minutes, seconds = divmod(int(status.seconds), 60)
    return [
        html.Progress(value=str(current + status.share), max=len(stages), **aria(label="Progress")),
        html.Ol(lines, className="stages"),
        html.P(f"Running for {minutes}:{seconds:02}", className="caption"),
    ]


def _in_the_queue(place: int) -> html.Div:
    heading = html.Strong(f"Waiting for a free core: number {place} in the queue. ")
    return notice("info", heading, "It starts by itself.")
