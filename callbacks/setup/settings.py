"""Keeping the settings' fields in step with the preset, the solver and the covariates."""

from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, no_update

from ahb.settings import PRESETS, SPECS, make_settings
from callbacks.setup.form import typed_widths
from callbacks.setup.roles import TableRead
from layouts.setup.roles import role_id
from layouts.setup.settings import flag_id, setting_id, width_fields, width_id

_SET_BY_PRESETS = {"gamma", *(name for preset in PRESETS.values() for name in preset)}


@callback(
    Output(setting_id(ALL), "value"),
    Output(flag_id(ALL), "checked"),
    Input("preset", "value"),
    prevent_initial_call=True,
)
def apply_preset(preset: str) -> list[list[Any]]:
    settings = make_settings(preset)

    def value(name: str) -> Any:
        if name not in _SET_BY_PRESETS:
            return no_update
        return "" if getattr(settings, name) is None else getattr(settings, name)

    return [[value(field["id"]["name"]) for field in fields] for fields in ctx.outputs_list]


@callback(Output(setting_id(ALL), "disabled"), Input(setting_id("solver"), "value"))
def disable_other_solvers_settings(solver: str) -> list[bool]:
    return [not SPECS[field["id"]["name"]].applies_to(solver) for field in ctx.outputs_list]


@callback(
    Output(setting_id("exact_on"), "data"),
    Output(setting_id("quantities"), "data"),
    Output("widths", "children"),
    Output("drafted-widths", "data"),
    Input(role_id("covariates"), "value"),
    Input("table-read", "data"),
    State("drafted-widths", "data"),
    State(width_id(ALL), "value"),
)
def offer_limits(
    covariates: list[str], read: TableRead, drafted: dict[str, Any] | None, _widths: list[Any]
) -> tuple[Any, ...]:
    ordered = [name for name in covariates if not read or name not in read["categories"]]
    return covariates, ordered, width_fields(ordered, drafted or typed_widths()), None
