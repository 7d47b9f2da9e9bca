"""The explorer's frame. assets/explore/explore.js fills it from callbacks/explore/routes.py."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.fit.fit import Fit
from ahb.fit.unit import NO_MATCHES
from ahb.runs.run import Run
from layouts.explore.headline import headline
from layouts.explore.panels import grids, panels_card
from layouts.parts import QUIET, aria, data, div, notice
from layouts.view import View

LANDMARKS = {
    "typical": ("Typical", "The median effect"),
    "largest": ("Largest", "The highest effect"),
    "smallest": ("Smallest", "The lowest effect"),
    "worst": ("Worst matched", "Predictions furthest from its group's"),
}


def explore_page(view: View, run: Run, fit: Fit) -> html.Div:
    return div(
        "explore",
        dcc.Store("explorer", data={"run": run.id, "grids": grids(fit)}),
        headline(run, fit),
        html.Div(id="explore-fault"),
        # Busy from the start: assets/explore/explore.js fills it in.
        div("bench", _case_card(fit), panels_card(view, run, fit), **aria(busy="true")),
        **data(run=run.id),
    )


def _case_card(fit: Fit) -> html.Section:
    matches = [html.Div(id="unit-matches", **QUIET), html.Div(id="subtraction")]
    parts = [
        html.Header([html.Div(id="unit-title"), _controls()]),
        html.Div(id="unit-summary", role="status"),
        html.Div(id="rule"),
        *(matches if fit.has_matches else [notice("info", NO_MATCHES)]),
    ]
    return html.Section(parts, id="case", className="card", **QUIET)


def _controls() -> html.Div:
    steps = [
        html.Button(sign, title=f"{label} ({keys})", **data(step=step), **aria(label=label))
        for sign, label, keys, step in (
            ("‹", "Previous unit", "← or K", "-1"),  # noqa: RUF001
            ("›", "Next unit", "→ or J", "1"),  # noqa: RUF001
        )
    ]
    jumps = [
        dmc.MenuItem([label, html.Span(meaning, className="label")], **data(jump=key))
        for key, (label, meaning) in LANDMARKS.items()
    ]
    opener: Any = {"component": "button", "className": "opens"}  # it gets the menu's ARIA state
    return div(
        "controls",
        html.Div(steps, className="steppers"),
        dmc.Menu(
            [dmc.MenuTarget("Jump to", boxWrapperProps=opener), dmc.MenuDropdown(jumps)],
            position="bottom-end",
            shadow="md",
        ),
        dmc.TextInput(
            id="find-unit",
            placeholder="Go to unit",
            debounce=True,
            w=96,
            size="xs",
            **aria(label="Go to unit"),
        ),
        html.Button("Pin", id="pin", title="Pin or unpin this unit (P)", hidden=True),
    )
