"""The explorer's Dash controls. Its views are filled through routes.py."""

from typing import Any
from urllib.parse import parse_qsl

from dash import Input, Output, State, callback, no_update
from dash.exceptions import PreventUpdate

from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.plots.selection import Selection, field_values, fields, refined
from callbacks.access import open_fit
from callbacks.browser import in_browser
from callbacks.check_jobs import fill_job_slot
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
def open_filter(column: str | None, search: str | None, run_id: str) -> tuple[Any, str | None]:
    fit = open_fit(run_id)
    if column is None:
        return None, None
    try:
        return filter_inputs(fit, fields(fit)[int(column)], _selection(fit, search)), None
    except InputError as refusal:  # such as a column of free text
        return None, str(refusal)


@callback(
    Output("filtered", "data"),
    Output("filter-fault", "children"),
    Input("filter-apply", "n_clicks"),
    *(Input(f"filter-{end}", "n_submit") for end in ("from", "to")),
    *(State(f"filter-{part}", "value") for part in ("column", "from", "to", "levels")),
    State("filter-missing", "checked"),
    State("url", "search"),
    State("run-id", "data"),
    prevent_initial_call=True,
)
def apply_filter(*values: Any) -> tuple[Any, str | None]:
    """An empty form removes the column's filter."""
    *asked, column, low, high, levels, missing, search, run_id = values
    fit = open_fit(run_id)
    if not any(asked):
        raise PreventUpdate
    field, selection = fields(fit)[int(column)], _selection(fit, search)
    low, high = low.strip(), high.strip()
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
in_browser(
    "explore.start", Output("explorer", "clear_data"), Input("explorer", "data"), at_once=True
)
in_browser("explore.follow", Input("url", "search"), Input("shown", "data"), at_once=True)
fill_job_slot("selection", "explore.estimated")
in_browser("explore.filtered", Input("filtered", "data"))
in_browser("explore.searched", Input("unit-search", "value"))
in_browser(
    "explore.findUnit",
    Output("find-unit", "value"),
    Input("find-unit", "n_submit"),
    State("find-unit", "value"),
)
