"""The fields for the settings. They derive from `SPECS`, so a new setting appears by itself."""

from dataclasses import asdict
from typing import Any

import dash_mantine_components as dmc
from dash import html

from ahb.settings import PRESET_LABELS, PRESETS, SPECS, Settings, make_settings
from layouts.parts import div
from layouts.setup.parts import BELOW, fold_of_fields, of_columns, segments
from layouts.view import id_maker

_IN_SIGHT = ("estimand", "solver")
FOLDED = [name for name, spec in SPECS.items() if spec.in_form and name not in _IN_SIGHT]
setting_id = id_maker("setting", "name")
# A switch has `checked` where other fields have `value`.
flag_id = id_maker("flag", "name")
# `key` is the covariate's name in hexadecimal, since an id cannot hold any text.
width_id = id_maker("width", "key")


def settings_fields() -> list[Any]:
    values = asdict(Settings())
    return [
        segments(setting_id("preset"), "Preset", PRESET_LABELS),
        *(_field(name, values[name]) for name in _IN_SIGHT),
        fold_of_fields("More settings", "more", *(_field(name, values[name]) for name in FOLDED)),
    ]


def preset_values() -> dict[str, dict[str, Any]]:
    """What choosing each preset puts in the fields that the presets differ on."""
    names = ["gamma", *(name for preset in PRESETS.values() for name in preset)]
    return {
        preset: {name: as_typed(getattr(make_settings(preset), name)) for name in names}
        for preset in PRESETS
    }


def as_typed(value: Any) -> Any:
    """A number is text in the form, so that no key is dropped while it is typed."""
    if value is None:
        return ""
    return repr(value).removesuffix(".0") if type(value) in (int, float) else value


def width_fields(names: list[str]) -> html.Div:
    fields = (
        dmc.TextInput(
            id=width_id(name.encode().hex()),
            label=name,
            size="xs",
            inputProps={"inputMode": "decimal", "aria-label": f"Largest width of {name}"},
        )
        for name in names
    )
    return div("widths", *fields)


def _field(name: str, value: Any) -> Any:
    spec = SPECS[name]
    only = f" Only for the solver {' or '.join(spec.only_for)}." if spec.only_for else ""
    words: dict[str, Any] = {"label": spec.label, "description": spec.help + only}
    if spec.kind == "flag":
        return dmc.Switch(id=flag_id(name), checked=value, **words)
    if spec.kind == "widths":
        return dmc.InputWrapper(html.Div(id="widths"), labelElement="div", **words)
    shared = words | {"id": setting_id(name), "inputWrapperOrder": BELOW}
    if spec.kind == "choice":
        return dmc.Select(data=list(spec.choices), value=value, allowDeselect=False, **shared)
    if spec.kind == "columns":
        return dmc.MultiSelect(value=[], **of_columns() | {"data": []}, **shared)
    keyboard = {} if spec.kind == "text" else {"inputMode": "decimal"}
    return dmc.TextInput(value=as_typed(value), inputProps=keyboard, **shared)


def settings_set(typed: dict[str, Any]) -> list[str]:
    """The folded settings that have a say and are not at their default."""
    defaults, solver = Settings(), typed.get("solver", Settings.solver)
    return [
        f"{SPECS[name].label}: {_value_text(name, typed[name])}"
        for name in FOLDED
        if name in typed
        and SPECS[name].applies_to(solver)
        and _value_text(name, typed[name]) != _value_text(name, getattr(defaults, name))
    ]


def _value_text(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict):
        value = [f"{column} {as_typed(width)}" for column, width in value.items()]
    text = ", ".join(value) if isinstance(value, list | tuple) else as_typed(value)
    return text or str(SPECS[name].empty or "empty")
