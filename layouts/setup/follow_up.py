"""The fields for a time to an event, and what they say of the follow-up in each arm."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import html

from ahb.amounts import number_text
from ahb.roles import ROLE_SPECS, Roles
from ahb.study.follow_up import FollowUp
from layouts.facts import line, table
from layouts.parts import caption, div
from layouts.setup.parts import (
    fold_of_fields,
    of_columns,
    optional_column,
    role_id,
    role_select,
    segments,
)

# The ways to give the time, each with its columns. The others' columns stay in the draft.
TIME_SOURCES = {
    "none": (),
    "duration": ("duration",),
    "dates": ("start_date", "end_date", "last_contact"),
}
_SOURCE_LABELS = {"none": "None", "duration": "A duration", "dates": "Dates"}


def follow_up_fields() -> html.Details:
    def column(name: str, description: str) -> dmc.Select:
        return role_select(name, ROLE_SPECS[name].label, description=description, **of_columns())

    def one_of_two(name: str, description: str) -> dmc.Select:
        label = ROLE_SPECS[name].label
        return optional_column(name, label, f"Use no {label.lower()}", description=description)

    def text(name: str, **options: Any) -> dmc.TextInput:
        return dmc.TextInput(id=role_id(name), label=ROLE_SPECS[name].label, **options)

    duration = column("duration", "Or, without the event, until last seen.")
    dates = [
        column("start_date", "Dates, or day numbers as SAS and Stata write them."),
        div(
            "pair",
            one_of_two("end_date", "Of the event, or of leaving."),
            one_of_two("last_contact", "Last seen without the event."),
        ),
    ]
    horizon = div(
        "pair",
        text("horizon", placeholder="Compare the risk by", inputProps={"inputMode": "decimal"}),
        text("time_unit", placeholder="Such as days"),
    )
    return fold_of_fields(
        "Time to an event",
        "follow-up",
        caption("As for survival. The outcome says whether the event happened."),
        segments(role_id("time_source"), "Where the time comes from", _SOURCE_LABELS),
        html.Div(duration, id="duration-holder", hidden=True),
        html.Div(div("question", *dates), id="dates-holder", hidden=True),
        html.Div([horizon, html.Div(id="reach")], id="horizon-holder", hidden=True),
    )


def time_source_words(roles: Roles) -> str:
    start, *ends = (f'"{name}"' for name in roles.time_columns)
    return f"{start} to {' or '.join(ends)}" if ends else start


def reach_table(follow_up: FollowUp, t: np.ndarray, unit: str | None) -> html.Div:
    """What a horizon is chosen by. While the arms are unknown, all rows are one column."""
    arms = {"Treated": t, "Controls": ~t} if t.any() and not t.all() else {"All": t | ~t}
    of_unit = f" ({unit})" if unit else ""

    def times(title: str, which: Any) -> html.Tr:
        found = (which(follow_up.durations[arm]) for arm in arms.values())
        return line(title + of_unit, *(_time_text(time) for time in found))

    def counts(title: str, rows: np.ndarray) -> html.Tr:
        cells = (f"{rows[arm].sum():,} ({_share(rows[arm].mean())})" for arm in arms.values())
        return line(title, *cells)

    rows = [times("Longest time", np.max), times("Median time", np.median)]
    if np.isfinite(follow_up.horizon):
        rows.append(counts("Event by the horizon", follow_up.had_event))
        rows.append(counts("Censored before it", follow_up.censored))
    else:
        rows.append(counts("With the event", follow_up.events))
    return table("reach-table", "Follow-up in each arm", ["Follow-up", *arms], rows)


def _time_text(time: float) -> str:
    """Rounded down, so that the longest time can be typed as the horizon."""
    step = 10.0 ** min(0, np.floor(np.log10(time)) - 2) if time else 1
    return number_text(round(np.floor(round(time / step, 9)) * step, 12))


def _share(share: float) -> str:
    return "<1%" if 0 < share < 0.01 else f"{share:.0%}"
