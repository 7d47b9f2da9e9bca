"""The explorer: one selected unit, shown by every view."""

from typing import Any

from dash import (
    ClientsideFunction,
    Input,
    Output,
    Patch,
    State,
    callback,
    clientside_callback,
    no_update,
)
from dash.exceptions import PreventUpdate

from ahb.errors import InputError
from ahb.fit.browse import match_named
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch
from ahb.plots import bins, box_map, dimensions, unit_effects
from callbacks.access import open_fit
from layouts.explore import tables
from layouts.explore.unit import arithmetic, rule, unit_summary
from layouts.parts import notice
from layouts.view import view_id

_FIGURES = ("map", "dimensions", "bins", "effects")
_TEXTS = ("unit-summary", "rule", "arithmetic", "group-note", "map-notes", "bins-notes")


@callback(
    output={
        **{name: Output(name, "figure") for name in _FIGURES},
        **{name: Output(name, "children") for name in _TEXTS},
        "pinned": Output("pinned-rows", "data"),
        "marks": Output("marks", "data"),
        "drawn": Output("drawn", "data"),
    },
    inputs={key: Input(view_id(key), "data") for key in ("unit", "x", "y", "along")},
    state={"drawn": State("drawn", "data"), "run_id": State("run-id", "data")},
)
def show_unit(
    unit: str, x: str, y: str, along: str, drawn: dict[str, Any] | None, run_id: str
) -> dict[str, Any]:
    """One answer updates all views, so they cannot disagree. `drawn` is what the browser has."""
    fit, up = open_fit(run_id), y or None
    try:
        match = match_named(fit, unit)
        texts = _unit_texts(fit, match)
    except InputError as refusal:
        match, texts = None, dict.fromkeys(_TEXTS) | {"unit-summary": notice("error", str(refusal))}
    return {
        **_figures(fit, match, [x, up], along, drawn or {}, unit),
        **texts,
        "map-notes": " ".join(box_map.map_notes(fit, x, up, match)),
        "bins-notes": " ".join(bins.bins_notes(fit, along, match)),
        "pinned": tables.pinned_rows(fit, match),
        "marks": {
            "bins": {"marks": bins.bins_marks(fit, along, match), "revision": along},
            "effects": {"marks": unit_effects.effects_marks(fit, match)},
        },
        "drawn": {"unit": unit, "axes": [x, up], "along": along},
    }


def _unit_texts(fit: Fit, match: UnitMatch) -> dict[str, Any]:
    return {
        "unit-summary": unit_summary(fit, match),
        "rule": rule(match),
        "arithmetic": arithmetic(fit, match),
        "group-note": f"The selected unit is pinned above the {len(match.members) - 1:,} others in "
        "its box, and counts in its arm's mean.",
    }


def _figures(
    fit: Fit, match: UnitMatch | None, axes: list[Any], along: str, drawn: dict[str, Any], unit: str
) -> dict[str, Any]:
    """A whole figure where the browser lacks it, and otherwise only the selection."""
    x, y = axes
    figures: dict[str, Any] = dict.fromkeys(_FIGURES, no_update)
    if not drawn:
        figures["dimensions"] = dimensions.dimensions(fit, match)
        figures["effects"] = unit_effects.unit_effects(fit)
    elif drawn["unit"] != unit:
        traces = dimensions.dimensions_selection(fit, match)
        figures["dimensions"] = _patch({}, traces, dimensions.FIRST_SELECTION_TRACE)
    if drawn.get("axes") != axes:
        figures["map"] = box_map.box_map(fit, x, y, match)
    elif drawn["unit"] != unit:
        traces, layout = box_map.map_selection(fit, x, y, match)
        figures["map"] = _patch(layout, traces, box_map.FIRST_SELECTION_TRACE)
    if drawn.get("along") != along:
        figures["bins"] = bins.bins(fit, along)
    return figures


def _patch(layout: dict[str, Any], traces: list[Any], first: int) -> Patch:
    patch = Patch()
    patch["layout"].update(layout)
    for position, trace in enumerate(traces, first):
        patch["data"][position] = trace
    return patch


@callback(
    Output("group", "getRowsResponse"),
    Input("group", "getRowsRequest"),
    State(view_id("unit"), "data"),
    State("run-id", "data"),
)
def page_group(request: dict[str, Any] | None, unit: str, run_id: str) -> dict[str, Any]:
    if request is None:
        raise PreventUpdate
    fit = open_fit(run_id)
    try:
        return tables.group_page(fit, match_named(fit, unit), request)
    except InputError:
        return {"rowData": [], "rowCount": 0}


@callback(
    Output("units", "getRowsResponse"),
    Output("units-note", "children"),
    Input("units", "getRowsRequest"),
    State("unit-search", "value"),
    State("run-id", "data"),
)
def page_units(request: dict[str, Any] | None, search: str | None, run_id: str) -> tuple[Any, str]:
    if request is None:
        raise PreventUpdate
    fit = open_fit(run_id)
    page = tables.units_page(fit, search or "", request)
    found = f"{page['rowCount']:,} of " if search else ""
    return page, f"{found}{len(fit.units):,} units."


clientside_callback(ClientsideFunction("explore", "unitChanged"), Input(view_id("unit"), "data"))
clientside_callback(
    ClientsideFunction("explore", "searchChanged"),
    Input("unit-search", "value"),
    prevent_initial_call=True,
)
clientside_callback(
    ClientsideFunction("explore", "findUnit"),
    Output("find-unit", "value"),
    Input("find-unit", "n_submit"),
    State("find-unit", "value"),
    prevent_initial_call=True,
)
clientside_callback(
    ClientsideFunction("explore", "mark"),
    Input("marks", "data"),
    Input("pinned-rows", "data"),
    prevent_initial_call=True,
)
