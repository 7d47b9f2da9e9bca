"""The set-up form's fields as plain values, and as `Settings`."""

from typing import Any

from dash import ALL, ctx

from ahb.errors import InputError
from ahb.settings import SPECS, Settings
from layouts.setup.roles import role_id
from layouts.setup.settings import flag_id, setting_id, width_id

FIELDS = (
    (role_id(ALL), "value"),
    (setting_id(ALL), "value"),
    (flag_id(ALL), "checked"),
    (width_id(ALL), "value"),
)


def form_values(kind: str, key: str = "name") -> dict[str, Any]:
    """The fields of one `type` among the running callback's arguments. An empty one is None."""
    groups = [group for group in (*ctx.inputs_list, *ctx.states_list) if isinstance(group, list)]
    return {
        field["id"][key]: None if field.get("value") == "" else field.get("value")
        for group in groups
        for field in group
        if field["id"]["type"] == kind
    }


def typed_widths() -> dict[str, Any]:
    widths = form_values("width", "key")
    return {bytes.fromhex(key).decode(): w for key, w in widths.items() if w is not None}


def typed_settings() -> dict[str, Any]:
    return form_values("setting") | form_values("flag") | {"max_width": typed_widths() or None}


def to_settings(typed: dict[str, Any]) -> Settings:
    """A disabled field keeps its text for later, and has no say now."""
    defaults = Settings()
    for name, value in typed.items():
        if value is None and getattr(defaults, name) is not None and SPECS[name].empty is None:
            raise InputError(
                f'"{SPECS[name].label}" is empty. Its default is {getattr(defaults, name)}.'
            )
    # A request may name any field, and the machine's settings are not a visitor's to choose.
    offered = [
        name for name in typed if SPECS[name].in_form and SPECS[name].applies_to(typed["solver"])
    ]
    return Settings(**{name: typed[name] for name in offered})


def still_to_choose(typed: dict[str, Any]) -> str:
    needed = ("treatment", "outcome", "covariates")
    return " and ".join(f"the {role}" for role in needed if not typed[role])
