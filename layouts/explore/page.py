"""The explorer's frame. callbacks/explore.py fills it for the selected unit."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.fit.browse import typical_row, unit_names
from ahb.fit.fit import Fit
from ahb.plots.bins import MOST_BINS, default_covariate
from ahb.plots.box_map import default_axes
from ahb.plots.dimensions import shown_covariates
from ahb.runs.run import Run
from layouts.explore.headline import headline
from layouts.explore.tables import group_columns, unit_columns
from layouts.parts import aria, card, grid, plot
from layouts.view import View, control_id

OUTCOME_AXIS = ""  # no covariate has this name


def explore_page(view: View, run: Run, fit: Fit) -> html.Div:
    view.track("unit", unit_names(fit)[typical_row(fit)])
    finder = dmc.TextInput(
        id="find-unit", placeholder="Go to unit", w=130, size="xs", **aria(label="Go to unit")
    )
    summary = html.Div(html.Div("Loading…", className="waiting"), id="unit-summary", role="status")
    return html.Div(
        [
            dcc.Store("drawn"),
            dcc.Store("marks"),
            dcc.Store("pinned-rows"),
            headline(fit),
            html.Div([summary, finder], className="card unit-bar"),
            html.Div([_map_card(view, fit), _dimensions_card(fit)], className="split"),
            _group_card(fit),
            _bins_card(view, fit),
            _units_card(fit),
        ],
        className="stack explore",
    )


def _picker(view: View, key: str, label: str, default: str, names: list[str]) -> dmc.Select:
    return dmc.Select(
        id=control_id(key),
        label=label,
        value=view.track(key, default, names),
        data=names,
        allowDeselect=False,
        searchable=len(names) > 12,
        size="xs",
        className="picker",
    )


def _map_card(view: View, fit: Fit) -> Any:
    names, (x, y) = list(fit.study.roles.covariates), default_axes(fit)
    pickers = [_picker(view, "x", "Across", x, names)]
    if y is None:
        view.track("y", OUTCOME_AXIS, [OUTCOME_AXIS])
    else:
        pickers.append(_picker(view, "y", "Up", y, names))
    height = 600 if len(names) > 7 else 520  # to match the card beside it
    return card(
        "Box map",
        plot("map", "Box map. The tables below select units from the keyboard.", height=height),
        html.P(id="map-notes", className="caption"),
        lead="Hover to see a box; click to select.",
        tools=pickers,
    )


def _dimensions_card(fit: Fit) -> Any:
    shown, covariates = len(shown_covariates(fit)), len(fit.study.covariates)
    which = (
        f"The {shown} most constrained of {covariates:,} covariates" if shown < covariates else ""
    )
    return card(
        "The box in all dimensions",
        html.Div(id="rule", className="rule"),
        html.Div(plot("dimensions", "The box on each covariate"), className="scroll", tabIndex=0),
        lead=which or "Grey shows all units. The most constrained comes first.",
    )


def _group_card(fit: Fit) -> Any:
    table = html.Div(
        [grid("group", group_columns(fit), 392), html.P(id="group-note", className="caption")]
    )
    return card(
        "Matched group",
        html.Div([table, html.Div(id="arithmetic")], className="split wide"),
        lead="Every unit in the box, and the sum that leads from these rows to the effect.",
    )


def _bins_card(view: View, fit: Fit) -> Any:
    names = list(fit.study.roles.covariates)
    return card(
        "Adaptive bins",
        plot("bins", "Outcomes, bins and bin width along one covariate", height=540),
        html.P(id="bins-notes", className="caption"),
        lead=f"Up to {MOST_BINS} evenly spaced units' boxes along one covariate, and the median "
        "width of all. Bins tend to be narrow where the curve is steep, and wide where it is flat.",
        tools=_picker(view, "along", "Along", default_covariate(fit), names),
    )


def _units_card(fit: Fit) -> Any:
    search = dmc.TextInput(
        id="unit-search",
        placeholder="Search names and categories",
        debounce=250,
        size="xs",
        w=220,
        **aria(label="Search units"),
    )
    table = [grid("units", unit_columns(fit), 392), html.P(id="units-note", className="caption")]
    spread = [
        plot("effects", "The distribution of unit effects", height=392),
        html.P(
            "Each unit's effect is noisy, so they spread more widely than true effects do.",
            className="caption",
        ),
    ]
    return card(
        "Units",
        html.Div([html.Div(table), html.Div(spread)], className="split wide"),
        lead="Every unit in the average. Click a row or a bar to select one.",
        tools=search,
    )
