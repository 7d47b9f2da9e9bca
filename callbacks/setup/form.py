"""What was typed in the form, as `ReadOptions` and `Settings`."""

import re
from dataclasses import asdict
from typing import Any

from ahb.errors import InputError
from ahb.options import Spec
from ahb.roles import ROLE_SPECS
from ahb.settings import SPECS, Settings
from ahb.tables.reading import READ_SPECS, ReadOptions, make_read_options
from ahb.tables.typed import typed_number

_EITHER_WAY = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_LIKE_A_LIST = re.compile(r".*[,;].*|[-0-9.]+( +[-0-9.]+)+")
_LARGEST_EXACT = 2**53


def to_read_options(typed: dict[str, Any]) -> ReadOptions:
    row = _number("header_row", READ_SPECS["header_row"], typed.get("header_row"))
    return make_read_options(**typed | {"header_row": row})


def to_settings(typed: dict[str, Any]) -> Settings:
    values = {name: _value(name, value) for name, value in _with_a_say(typed).items()}
    for name, default in asdict(Settings()).items():
        if values.get(name, 0) is None and default is not None and SPECS[name].empty is None:
            raise InputError(f"`{name}` is empty. Its default is {default}.")
    return Settings(**values)


def to_horizon(typed: Any) -> float | None:
    spec = ROLE_SPECS["horizon"]
    number = _number("horizon", spec, typed)
    return None if number is None else float(spec.checked("horizon", number))


def doubtful_numbers(typed: dict[str, Any], horizon: Any = None) -> list[str]:
    """Says how "1,500" was taken, where a fraction would do too."""
    settings = _with_a_say(typed)
    texts = [(name, text) for name, text in settings.items() if SPECS[name].kind == "number"]
    texts += [("max_width", text) for text in (settings.get("max_width") or {}).values()]
    texts.append(("horizon", horizon))
    return [
        f'In `{name}`, "{text}" is read as {text.replace(",", "")}. For a fraction, use a point.'
        for name, text in texts
        if isinstance(text, str) and "," in text and _EITHER_WAY.fullmatch(text.strip())
    ]


def doubtful_codes(options: ReadOptions) -> list[tuple[str, str | None]]:
    """Each missing code that may be meant as several, and its column."""
    lists = [(None, options.missing), *options.column_missing.items()]
    return [
        (code, column) for column, codes in lists for code in codes if _LIKE_A_LIST.fullmatch(code)
    ]


def _with_a_say(typed: dict[str, Any]) -> dict[str, Any]:
    """A disabled field keeps its text for later. The machine's settings are no visitor's choice."""
    solver = typed.get("solver", Settings.solver)
    offered = [name for name, spec in SPECS.items() if spec.in_form and spec.applies_to(solver)]
    return {name: typed[name] for name in offered if name in typed}


def _value(name: str, typed: Any) -> Any:
    spec = SPECS[name]
    if spec.kind == "widths":
        widths = {column: _number(name, spec, text) for column, text in (typed or {}).items()}
        return {column: width for column, width in widths.items() if width is not None} or None
    return _number(name, spec, typed) if spec.kind in ("integer", "number") else typed


def _number(name: str, spec: Spec, typed: Any) -> Any:
    """Text that is no number is left for the option to refuse."""
    if not isinstance(typed, str):
        return typed
    if not (text := typed.strip().replace("−", "-")):
        return None
    if spec.kind == "integer" and "." in text and _EITHER_WAY.fullmatch(text):
        raise InputError(f'`{name}` is a whole number, so "{text}" is unclear. Type only digits.')
    if (number := typed_number(text)) is None:
        return text
    return int(number) if number.is_integer() and abs(number) < _LARGEST_EXACT else number
