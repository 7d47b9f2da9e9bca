"""A selection as the user types it, as words, and as part of an address."""

import json
import math
from collections.abc import Iterable
from typing import Any

import dash_mantine_components as dmc
import numpy as np

from ahb.edges import exact_text, period_end_text, read_period
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.plots.selection import Field, Filter, Selection, field_values
from ahb.tables.covariate import Covariate
from ahb.tables.typed import typed_number
from ahb.wording.text import isolated, level_text
from layouts.parts import aria, searchable


def make_filter(
    fit: Fit,
    field: Field,
    low: object = None,
    high: object = None,
    levels: Iterable[object] | None = None,
    missing: bool = False,
) -> Filter:
    """Checks what a user gave. Bounds are numbers, or text. A date is its whole period."""
    covariate, _ = field_values(fit, field)
    if levels is not None or covariate.kind == "category":
        chosen = tuple(map(str, levels or ()))
        if unknown := set(chosen) - set(map(str, covariate.levels)):
            raise InputError(f'"{covariate.label}" has no level "{min(unknown)}".')
        if not chosen and not missing:
            raise InputError(f'Choose at least one level of "{covariate.label}".')
        return Filter(field, levels=chosen, missing=missing)
    start, end = _bound(covariate, low, False), _bound(covariate, high, True)
    if start is not None and end is not None and start > end:
        raise InputError(f'The range of "{covariate.label}" ends before it starts. Swap its ends.')
    return Filter(field, start, end, missing=missing)


def _bound_text(covariate: Covariate, bound: float, is_end: bool) -> str:
    """Every digit, so that the words and the address say exactly what is selected."""
    if covariate.kind == "date":
        return period_end_text(bound) if is_end else covariate.text(bound)
    return exact_text(bound)


def filter_text(fit: Fit, each: Filter) -> str:
    covariate, _ = field_values(fit, each.field)
    name = isolated(covariate.label)
    low, high = _bound_texts(covariate, each)
    if each.levels == ():
        return f"{name} is missing"
    if each.levels:
        labels = _level_labels(covariate)
        text = f"{name} is {' or '.join(level_text(labels[level]) for level in each.levels)}"
    elif low and high:
        text = f"{name} = {low}" if low == high else f"{low} ≤ {name} ≤ {high}"
    else:
        text = f"{name} ≥ {low}" if low else f"{name} ≤ {high}" if high else f"{name} has a value"
    return f"{text}, or missing" if each.missing else text


def _level_labels(covariate: Covariate) -> dict[str, str]:
    """By the level itself, which is what an address holds: labels can change."""
    return {str(level): covariate.text(code) for code, level in enumerate(covariate.levels)}


def write_selection(fit: Fit, selection: Selection) -> str:
    """As JSON for an address, such as `[{"column":"age","low":"20"}]`. Empty for no selection."""
    written = []
    for each in selection:
        covariate, _ = field_values(fit, each.field)
        low, high = _bound_texts(covariate, each)
        parts = {"low": low, "high": high, "levels": each.levels, "missing": each.missing or None}
        named = {"measure" if each.field.is_measure else "column": each.field.name}
        written.append(named | {key: part for key, part in parts.items() if part is not None})
    return json.dumps(written, separators=(",", ":"), ensure_ascii=False) if written else ""


def read_selection(fit: Fit, text: str) -> Selection:
    try:
        return tuple(_read_filter(fit, **parts) for parts in json.loads(text or "[]"))
    except (json.JSONDecodeError, TypeError, RecursionError):
        raise InputError("The selection in this address is cut short or damaged.") from None


def _read_filter(fit: Fit, column: str = "", measure: str = "", **parts: Any) -> Filter:
    if not isinstance(parts.get("missing", False), bool):
        raise TypeError("missing is true or false")
    return make_filter(fit, Field(measure or column, bool(measure)), **parts)


def _bound_texts(covariate: Covariate, each: Filter) -> list[str | None]:
    ends = (each.low, False), (each.high, True)
    return [None if end is None else _bound_text(covariate, end, last) for end, last in ends]


def _bound(covariate: Covariate, given: object, is_end: bool) -> float | None:
    text, is_date = "" if given is None else str(given).strip(), covariate.kind == "date"
    if not text:
        return None
    try:
        bound = read_period(text)[is_end] if is_date else typed_number(text)
    except ValueError:
        bound = None
    if bound is None or not math.isfinite(bound):
        wanted = "a date such as 2020-03-31" if is_date else "a plain number such as 1250.5"
        raise InputError(f'"{text}" cannot bound "{covariate.label}". Give {wanted}.')
    return bound


def filter_inputs(fit: Fit, field: Field, selection: Selection) -> list[Any]:
    """All are there for any column, so that one callback can read them. Some are hidden."""
    covariate, values = field_values(fit, field)
    present = next((each for each in selection if each.field == field), Filter(field))
    is_category = covariate.kind == "category"
    has_missing = not field.is_measure and np.isnan(values).any()
    bounds = [
        dmc.TextInput(
            id=f"filter-{label.lower()}",
            value=bound or "",
            placeholder=f"{label} YYYY-MM-DD" if covariate.kind == "date" else label,
            debounce=True,  # the value then comes with Enter, never after it
            size="xs",
            w=140 if covariate.kind == "date" else 96,
            style=_shown_if(not is_category),
            **aria(label=label),
        )
        for label, bound in zip(("From", "To"), _bound_texts(covariate, present), strict=True)
    ]
    levels = dmc.MultiSelect(
        id="filter-levels",
        data=[{"value": level, "label": text} for level, text in _level_labels(covariate).items()],
        value=list(present.levels or ()),
        placeholder="Levels",
        **searchable(),
        size="xs",
        style=_shown_if(is_category),
        **aria(label="Levels"),
    )
    missing = dmc.Checkbox(
        id="filter-missing",
        label="Missing",
        checked=present.missing,
        size="xs",
        style=_shown_if(has_missing),
    )
    return [*bounds, levels, missing, dmc.Button("Apply", id="filter-apply", size="xs")]


def _shown_if(shown: object) -> dict[str, str]:
    return {} if shown else {"display": "none"}
