"""The explorer's Dash controls. Its views are filled through routes.py."""

from typing import Any
from urllib.parse import parse_qsl

from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, no_update
from dash.exceptions import PreventUpdate

from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.plots.selection import Selection, field_values, fields, refined
from callbacks.access import open_fit
from layouts.explore.filters import filter_inputs, make_filter, write_selection
from layouts.explore.state import read_shown


def _selection(fit: Fit, search: str | None) -> Selection:
    return read_shown(fit, dict(parse_qsl((search or "").removeprefix("?")))).selection


@callback(
    Output("filter-inputs", "children"),
    Output("filter-fault", "children", allow_duplicate=True),
    Input("filter-column", "value"),
    State("url", "search"),
    State("run-id", "data"),
    prevent_initial_call=True,
)
def open_filter(column: str | None, search: str | None, run_id: str) -> tuple[Any, None]:
    fit = open_fit(run_id)
    if column is None:
        return None, None
    return filter_inputs(fit, fields(fit)[int(column)], _selection(fit, search)), None


@callback(
    output=[Output("filtered", "data"), Output("filter-fault", "children")],
    inputs={
        "asked": [
            Input("filter-apply", "n_clicks"),
            *(Input(f"filter-{end}", "n_submit") for end in ("from", "to")),
        ]
    },
    state={
        "column": State("filter-column", "value"),
        "bounds": [State(f"filter-{end}", "value") for end in ("from", "to")],
        "levels": State("filter-levels", "value"),
        "missing": State("filter-missing", "checked"),
        "search": State("url", "search"),
        "run_id": State("run-id", "data"),
    },
    prevent_initial_call=True,
)
def apply_filter(
    asked: list[int | None],
    column: str,
    bounds: list[str],
    levels: list[str],
    missing: bool,
    search: str | None,
    run_id: str,
) -> tuple[Any, str | None]:
    """An empty form removes the column's filter."""
    fit = open_fit(run_id)
    if not any(asked):
        raise PreventUpdate
    field, selection = fields(fit)[int(column)], _selection(fit, search)
    low, high = (bound.strip() for bound in bounds)
    if not (low or high or levels or missing):
        selection = tuple(each for each in selection if each.field != field)
    else:
        by_level = field_values(fit, field)[0].kind == "category" or not (low or high)
        try:
            added = make_filter(fit, field, low, high, levels if by_level else None, missing)
        except InputError as refusal:
            return no_update, str(refusal)
        selection = refined(selection, [added])
    return {"where": write_selection(fit, selection), "asked": asked}, None


# Dash runs a callback for a new page only if it has an output there.
clientside_callback(
    ClientsideFunction("explore", "start"),
    Output("explorer", "clear_data"),
    Input("explorer", "data"),
)
clientside_callback(
    ClientsideFunction("explore", "follow"), Input("url", "search"), Input("shown", "data")
)
for _function, _source in (
    ("filtered", Input("filtered", "data")),
    ("searched", Input("unit-search", "value")),
):
    clientside_callback(
        ClientsideFunction("explore", _function), _source, prevent_initial_call=True
    )
clientside_callback(
    ClientsideFunction("explore", "findUnit"),
    Output("find-unit", "value"),
    Input("find-unit", "n_submit"),
    State("find-unit", "value"),
    prevent_initial_call=True,
)
