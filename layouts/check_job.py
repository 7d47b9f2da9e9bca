"""A job that runs inside a card: one button that starts or cancels it, and its progress."""

import json
import zlib
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.runs.jobs import Status
from ahb.storage.annotations import Annotations
from layouts.parts import aria, card, div, notice
from layouts.view import id_maker

# A page starts these itself, and only where the work is too long for a request.
AWAITED = {
    "checks": "work on the diagnostics",
    "curves": "estimate of the survival curves",
    "forest": "estimate by subgroup",
    "modifiers": "estimate along each covariate",
    "neighbours": "search for each method's matches",
    "selection": "estimate for the selection",
    "export": "export",
    "list": "export of the list",
}
NAMES = AWAITED | {
    "outcome": "estimate",
    "placebo": "placebo test",
    "stability": "stability check",
    "comparison": "comparison",
    "heterogeneity": "search for differing effects",
}
# These can be run on one column after another. The others would give the same result again.
_WITH_CHOICES = {"outcome": "Add the outcome", "placebo": "Run the placebo test"}
_POLL_MILLISECONDS = 700


def check_id(part: str, kind: Any) -> dict[str, Any]:
    """The part "result" is a store that changes whenever the kept result does."""
    return {"type": f"check-{part}", "kind": kind}


# An input with this id gives the job the argument `name`.
argument_id = id_maker("check-argument", "kind", "name")


def fingerprint(result: Any) -> int:
    return zlib.crc32(json.dumps(result, sort_keys=True).encode())


def check_job(annotations: Annotations, kind: str, *fields: Any) -> html.Div:
    return _job(kind, annotations.check(kind), None, *fields)


def awaited(kind: str, then: str) -> html.Div:
    """In place of what a job is working out. Once it is done, the store `then` changes."""
    return _job(kind, None, then)


def job_slot(name: str, **attributes: Any) -> list[Any]:
    """For a script. It writes a job's kind to `name`-asked, and `name`-ready changes at the end."""
    stores = [dcc.Store(f"{name}-asked"), dcc.Store(f"{name}-ready")]
    return [*stores, html.Div(id=f"{name}-job", **attributes)]


def awaiting_page(title: str, kind: str) -> html.Div:
    return div("stack checks", card(title, awaited(kind, "reload"), id="awaiting-card"))


def _job(kind: str, result: Any, then: str | None, *fields: Any) -> html.Div:
    """The controls stay hidden until it is known that the visitor may use them."""
    button = dmc.Button(button_look(kind, Status("new"), False)[0], id=check_id("button", kind))
    return div(
        "check-job",
        dcc.Store(check_id("result", kind), data=fingerprint(result)),
        dcc.Store(check_id("then", kind), data=then),
        dcc.Store(check_id("running", kind), data=False),
        dcc.Store(check_id("pressed", kind)),
        dcc.Interval(check_id("poll", kind), interval=_POLL_MILLISECONDS, disabled=True),
        div("check-controls", *fields, button, id=check_id("controls", kind), hidden=True),
        html.Div(id=check_id("status", kind), className="check-status"),
    )


def button_look(kind: str, status: Status, has_result: bool) -> tuple[str, str]:
    """Its text and its variant."""
    if status.state == "running":
        return "Cancel", "default"
    if kind in AWAITED:
        return "Start again", "filled"
    text = _WITH_CHOICES.get(kind, f"Run the {NAMES[kind]}{' again' * has_result}")
    return text, "default" if has_result else "filled"


def has_controls(kind: str, status: Status, has_result: bool, may_run: bool) -> bool:
    return may_run and (kind in _WITH_CHOICES or status.state != "done" or not has_result)


def status_view(kind: str, status: Status, has_result: bool, may_run: bool) -> Any:
    if status.state == "running":
        return _progress(kind, status)
    if not may_run:
        absent = f"The {NAMES[kind]} has not been run, and only the run's owner can start it."
        return None if has_result else notice("info", absent)
    earlier = " The result below is from an earlier try." * (has_result and kind != "outcome")
    if status.state == "failed":
        return notice("error", status.message + earlier)
    if status.state == "cancelled":
        return notice("info", f"You stopped the {NAMES[kind]} before it finished.{earlier}")
    return None


def _progress(kind: str, status: Status) -> html.Div:
    minutes, seconds = divmod(int(status.seconds), 60)
    queued = f"Waiting for a free core: number {status.place} in the queue"
    doing = [
        html.Span(className="spinner"),
        html.Strong(queued if status.place else status.stage or "Starting"),
        html.Span(
            f"{status.share:.0%} · {minutes}:{seconds:02} · goes on if you leave this page",
            className="caption",
        ),
    ]
    label = aria(label=f"Progress of the {NAMES[kind]}")
    bar = html.Progress(value=str(status.share), max=1, **label)
    return div("check-progress", html.Div(doing), bar)
