"""Flags derived from the roles, the settings and the reading options."""

import argparse
import csv
from dataclasses import MISSING, fields
from typing import Any

from ahb.options import Spec, specs_of
from ahb.roles import ROLE_SPECS, Roles
from ahb.settings import PRESETS, SPECS, Settings, make_settings
from ahb.tables.read_options import ReadOptions
from ahb.wording.options import flag_of

_NONE = object()


def comma_list(text: str) -> list[str]:
    """Names between commas. One that holds a comma goes in double quotes."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), []) if name]


def _pair(text: str) -> tuple[str, str]:
    column, equals, value = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f'"{text}" is not of the form COLUMN=VALUE')
    return column.strip(), value.strip()


def _widths(text: str) -> list[tuple[str, float]]:
    return [(column, float(width)) for column, width in map(_pair, comma_list(text))]


def _pairs(text: str) -> list[tuple[str, str]]:
    return [_pair(each) for each in comma_list(text)]


def _value_or_none(text: str) -> object:
    """The option checks the value. None would mean that the flag was not given."""
    return _NONE if text.lower() == "none" else text


_widths.__name__ = "COLUMN=WIDTH"  # argparse names the function when a value is refused

_BY_KIND: dict[str, dict[str, Any]] = {
    "integer": {"type": int, "metavar": "N"},
    "number": {"type": float, "metavar": "X"},
    "flag": {"action": argparse.BooleanOptionalAction},
    "column": {"metavar": "COLUMN"},
    "level": {"metavar": "LEVEL"},
    "levels": {"action": "append", "metavar": "LEVEL"},
    "columns": {"type": comma_list, "action": "extend", "metavar": "A,B"},
    "widths": {"type": _widths, "action": "extend", "metavar": "COLUMN=WIDTH"},
    "labels": {"action": "append", "metavar": "COLUMN=LABEL"},
    "codes": {"action": "append", "metavar": "CODE"},
    "types": {"type": _pairs, "action": "extend", "metavar": "COLUMN=TYPE"},
    "column_codes": {"type": _pair, "action": "append", "metavar": "COLUMN=CODE"},
}


def add_flags(parser: argparse.ArgumentParser) -> None:
    groups = {Roles: "roles", Settings: "settings", ReadOptions: "reading the file"}
    for options, title in groups.items():
        add_group(parser, options, title)


def add_group(parser: argparse.ArgumentParser, options: Any, title: str) -> Any:
    group, specs = parser.add_argument_group(title), specs_of(options)
    if options is Settings:
        text = "published is the method exactly as published. Other flags are laid over it."
        group.add_argument("--preset", choices=list(PRESETS), default="default", help=text)
    for field in fields(options):
        spec, flag = specs[field.name], flag_of(field.name)
        how = _BY_KIND.get(spec.kind, {})
        if spec.kind == "choice" and options is Settings:
            how = {"metavar": "|".join(spec.choices)}
        elif spec.empty is not None and field.default is not None:
            how = {"type": _value_or_none, "metavar": f"{how['metavar']}|none"}
        again = " Repeat the flag for more." if how.get("action") == "append" else ""
        text = (spec.help + again).replace("%", "%%")
        required = field.default is field.default_factory is MISSING
        group.add_argument(flag, help=text, required=required, **how)
    return group


def options_given(arguments: argparse.Namespace, options: Any) -> Any:
    return options(**_given(arguments, specs_of(options)))


def chosen(arguments: argparse.Namespace) -> tuple[Roles, Settings, ReadOptions]:
    """The roles lack their labels, which only the table can tell from their keys."""
    roles = _given(arguments, ROLE_SPECS)
    roles.pop("labels", None)
    return (
        Roles(**roles),
        make_settings(arguments.preset, **_given(arguments, SPECS)),
        options_given(arguments, ReadOptions),
    )


def _given(arguments: argparse.Namespace, specs: dict[str, Spec]) -> dict[str, Any]:
    given = {name: getattr(arguments, name) for name in specs}
    given = {name: value for name, value in given.items() if value is not None}
    for name, value in given.items():
        if value is _NONE:
            given[name] = None
        elif specs[name].kind in ("widths", "types"):
            given[name] = dict(value)
        elif specs[name].kind == "column_codes":
            given[name] = {column: [c for k, c in value if k == column] for column, _ in value}
    return given
