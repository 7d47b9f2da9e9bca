"""The fields for the settings. They derive from `SPECS`, so a new setting appears by itself."""

from dataclasses import asdict
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.settings import PRESET_LABELS, SPECS, Settings
from layouts.parts import aria, folded, searchable
from layouts.view import id_maker

_IN_SIGHT = ("estimand", "solver")
_BELOW = ["label", "input", "description"]
setting_id = id_maker("setting", "name")
# A switch has `checked` where other fields have `value`.
flag_id = id_maker("flag", "name")
# `key` is the covariate's name in hexadecimal, since an id cannot hold any text.
width_id = id_maker("width", "key")


def settings_fields(draft: dict[str, Any]) -> list[Any]:
    values = asdict(Settings()) | draft
    presets: Any = [{"value": name, "label": label} for name, label in PRESET_LABELS.items()]
    others = [name for name, spec in SPECS.items() if spec.in_form and name not in _IN_SIGHT]
    preset = dmc.SegmentedControl(
        id="preset",
        data=presets,
        value=draft.get("preset", "default"),
        fullWidth=True,
        **aria(label="Preset"),
    )
    return [
        preset,
        *(_field(name, values[name]) for name in _IN_SIGHT),
        folded("More settings", *(_field(name, values[name]) for name in others), id="more"),
    ]


def width_fields(names: list[str], widths: dict[str, Any]) -> list[Any]:
    return [
        _number(id=width_id(name.encode().hex()), label=name, value=widths.get(name), size="xs")
        for name in names
    ]


def _number(value: Any, **options: Any) -> dmc.NumberInput:
    # No limits here: a value out of range is refused in words, not changed in silence.
    shown = "" if value is None else value
    return dmc.NumberInput(value=shown, hideControls=True, **options)


def _field(name: str, value: Any) -> Any:
    spec = SPECS[name]
    only = f" Only for the solver {' or '.join(spec.only_for)}." if spec.only_for else ""
    words: dict[str, Any] = {"label": spec.label, "description": spec.help + only}
    if spec.kind == "flag":
        return dmc.Switch(id=flag_id(name), checked=value, **words)
    if spec.kind == "widths":
        inputs = [
            dcc.Store("drafted-widths", data=value),
            html.Div(id="widths", className="widths"),
        ]
        return dmc.InputWrapper(inputs, labelElement="div", **words)
    shared = words | {"id": setting_id(name), "inputWrapperOrder": _BELOW}
    if spec.kind == "choice":
        return dmc.Select(data=list(spec.choices), value=value, allowDeselect=False, **shared)
    if spec.kind == "columns":
        return dmc.MultiSelect(data=list(value), value=list(value), **searchable(), **shared)
    if spec.kind == "text":
        return dmc.TextInput(value=value or "", **shared)
    return _number(value, **shared)
