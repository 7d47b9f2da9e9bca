"""A selection of rows, as conditions on named columns, so that it is known how it was made."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ahb.errors import InputError
from ahb.fit.browse import cell_text
from ahb.fit.fit import Fit
from ahb.fit.memo import per_fit
from ahb.tables.study import Covariate

# The columns of `Fit.units` that can be selected on.
MEASURES = {
    "cate": Covariate("Effect", "number"),
    "low": Covariate("Interval's lower end", "number"),
    "high": Covariate("Interval's upper end", "number"),
    "n_treated": Covariate("Treated in box", "number"),
    "n_control": Covariate("Controls in box", "number"),
    "optimal": Covariate("Box", "category", ("not proven", "optimal")),
    "poor_overlap": Covariate("Overlap", "category", ("in range", "poor")),
}


@dataclass(frozen=True)
class Field:
    """A column of the analysis, or one of `MEASURES`. The user's columns may share their names."""

    name: str
    is_measure: bool = False


@dataclass(frozen=True)
class Filter:
    """Closed bounds, or levels. With no level at all, it admits at most the missing values."""

    field: Field
    low: float | None = None
    high: float | None = None
    levels: tuple[str, ...] | None = None
    missing: bool = False


Selection = tuple[Filter, ...]  # all must hold; empty selects every row


def fields(fit: Fit) -> list[Field]:
    roles = fit.study.roles
    arms = [roles.treatment] if fit.settings.estimand == "ATE" else []
    columns = [Field(name) for name in (*roles.covariates, *arms, roles.outcome)]
    return [*columns, *(Field(name, True) for name in MEASURES)]


def field_values(fit: Fit, field: Field) -> tuple[Covariate, np.ndarray]:
    """One value per row. A measure is NaN outside the average."""
    study, name = fit.study, field.name
    if field not in fields(fit):
        raise InputError(f'This run has no column "{name}" to select on.')
    if field.is_measure:
        values = np.full(len(study), np.nan)
        values[fit.focal] = fit.units[name].to_numpy(float)
        return MEASURES[name], values
    if name == study.roles.treatment:
        levels = (str(study.roles.control), str(study.roles.treated))
        return Covariate(name, "category", levels), study.t.astype(float)
    if name == study.roles.outcome:
        return Covariate(name, "number"), study.y
    return study.covariate(name), study.values(name)


@per_fit
def selected(fit: Fit, selection: Selection) -> np.ndarray:
    """A mask over all rows."""
    mask = np.ones(len(fit.study), bool)
    for each in selection:
        covariate, values = field_values(fit, each.field)
        if each.levels is None:
            inside = values >= (-np.inf if each.low is None else each.low)
            inside &= values <= (np.inf if each.high is None else each.high)
        else:
            codes = [k for k, level in enumerate(covariate.levels) if str(level) in each.levels]
            inside = np.isin(values, codes)
        mask &= inside | (np.isnan(values) & each.missing)
    return mask


def refined(selection: Selection, filters: Iterable[Filter]) -> Selection:
    """New filters replace those on the same fields."""
    added = tuple(filters)
    replaced = {each.field for each in added}
    return (*(each for each in selection if each.field not in replaced), *added)


def make_filter(
    fit: Fit,
    field: Field,
    low: object = None,
    high: object = None,
    levels: Iterable[object] | None = None,
    missing: bool = False,
) -> Filter:
    """Checks what a user gave. Bounds are numbers, or text."""
    covariate, _ = field_values(fit, field)
    if levels is not None or covariate.kind == "category":
        chosen = tuple(map(str, levels or ()))
        if unknown := set(chosen) - set(map(str, covariate.levels)):
            raise InputError(f'"{covariate.name}" has no level "{min(unknown)}".')
        if not chosen and not missing:
            raise InputError(f'Choose at least one level of "{covariate.name}".')
        return Filter(field, levels=chosen, missing=missing)
    start, end = _bound(covariate, low), _bound(covariate, high)
    if start is not None and end is not None and start > end:
        raise InputError(f'The range of "{covariate.name}" ends before it starts. Swap its ends.')
    return Filter(field, start, end, missing=missing)


def bound_text(covariate: Covariate, bound: float) -> str:
    """Every digit, so that the words and the address say exactly what is selected."""
    if covariate.kind == "date":
        return cell_text(covariate, bound)
    return repr(float(bound) + 0.0).removesuffix(".0")


def filter_text(fit: Fit, each: Filter) -> str:
    covariate, _ = field_values(fit, each.field)
    name = covariate.name
    low, high = (None if end is None else bound_text(covariate, end) for end in _ends(each))
    if each.levels == ():
        return f"{name} is missing"
    if each.levels:
        text = f"{name} is {' or '.join(each.levels)}"
    elif low and high:
        text = f"{name} = {low}" if low == high else f"{low} ≤ {name} ≤ {high}"
    else:
        text = f"{name} ≥ {low}" if low else f"{name} ≤ {high}" if high else f"{name} has a value"
    return f"{text}, or missing" if each.missing else text


def write_selection(fit: Fit, selection: Selection) -> str:
    """As JSON for an address, such as `[{"column":"age","low":"20"}]`. Empty for no selection."""
    written = []
    for each in selection:
        covariate, _ = field_values(fit, each.field)
        low, high = (None if end is None else bound_text(covariate, end) for end in _ends(each))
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


def _ends(each: Filter) -> tuple[float | None, float | None]:
    return each.low, each.high


def _bound(covariate: Covariate, given: object) -> float | None:
    text, is_date = "" if given is None else str(given).strip(), covariate.kind == "date"
    if not text:
        return None
    try:
        if is_date:
            # Only year first: 01/02/2020 is two different days on two sides of an ocean.
            date = pd.to_datetime([text], format="ISO8601").as_unit("us")
            bound = math.nan if date.hasnans else float(date.astype("int64")[0])
        else:
            bound = float(text.replace("−", "-"))
    except ValueError:
        bound = math.nan
    if not math.isfinite(bound):
        wanted = "a date such as 2020-03-31" if is_date else "a plain number such as 1250.5"
        raise InputError(f'"{text}" cannot bound "{covariate.name}". Give {wanted}.')
    return bound
