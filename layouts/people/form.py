"""The form for one new person: a field for each covariate, and what is typed there as a row."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import dcc, html

from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.prediction.cells import code_labels, is_indicator
from ahb.roles import Level
from ahb.runs.run import Run
from ahb.tables.notation import ISO_DATE
from ahb.tables.typed import typed_number
from ahb.wording.text import column_label, column_list, isolated
from layouts.parts import card, div, notice, searchable
from layouts.people.ranking import kept_in_tab
from layouts.view import id_maker

field_id = id_maker("person-field", "place")  # in `Roles.covariates`
_POLL_MILLISECONDS = 400
_MOST_NAMED = 5
_CHANGED = 'The form has changed. Click "Show what to expect" for the new values.'


def form_view(run: Run, fit: Fit) -> html.Div:
    fields = [_field(run, fit, place) for place in range(len(fit.study.roles.covariates))]
    buttons = div(
        "tools",
        dmc.Button("Show what to expect", id="person-submit"),
        dmc.Button("Clear", id="person-clear", variant="default"),
    )
    lead = "Give the values from before any treatment. Nothing typed here is saved."
    form = card("One person", div("people-fields", *fields, id="person-fields"), buttons, lead=lead)
    return div(
        "people-halves with-form",
        form,
        div(
            "stack",
            html.Div(notice("info", _CHANGED), id="person-changed", hidden=True),
            html.Div(id="person-answer", className="stack"),
        ),
        dcc.Store("person-asked"),
        dcc.Interval("person-poll", interval=_POLL_MILLISECONDS, disabled=True),
    )


def faults(fit: Fit, typed: Sequence[Any]) -> list[str | None]:
    """What is wrong with each field."""
    found: list[str | None] = []
    for name, text in zip(fit.study.roles.covariates, typed, strict=True):
        try:
            _value(fit, name, text)
            found.append(None)
        except InputError as fault:
            found.append(str(fault))
    return found


def typed_person(fit: Fit, typed: Sequence[Any]) -> pd.DataFrame:
    names = fit.study.roles.covariates
    if wrong := [name for name, fault in zip(names, faults(fit, typed), strict=True) if fault]:
        more = f" and {len(wrong) - _MOST_NAMED:,} more" * (len(wrong) > _MOST_NAMED)
        raise InputError(
            f"Fill in or correct {column_list(fit, wrong[:_MOST_NAMED])}{more}. Each is marked in "
            "the form."
        )
    values = {name: _value(fit, name, text) for name, text in zip(names, typed, strict=True)}
    return pd.DataFrame([values])


def _choices(fit: Fit, name: str) -> dict[Level, str]:
    """Empty for a value that is typed. A field's value is a position among these."""
    covariate, labels = fit.study.covariate(name), code_labels(fit, name)
    if is_indicator(fit, name):
        return {
            code: f"{labels.get(code, word)} ({code})" for code, word in enumerate(("No", "Yes"))
        }
    return {level: covariate.text(k) for k, level in enumerate(covariate.levels)}


def _may_be_missing(fit: Fit, name: str) -> bool:
    return bool(np.isnan(fit.study.values(name)).any())


def _field(run: Run, fit: Fit, place: int) -> Any:
    name = fit.study.roles.covariates[place]
    covariate, values = fit.study.covariate(name), fit.study.values(name)
    common = {"id": field_id(place), "label": column_label(fit, name), "size": "xs"}
    common |= kept_in_tab(run)
    optional = ", or blank" * _may_be_missing(fit, name)
    if choices := _choices(fit, name):
        offered = [
            {"value": str(k), "label": isolated(text)} for k, text in enumerate(choices.values())
        ]
        more = {"placeholder": f"Choose{optional}", **searchable(len(offered))}
        return dmc.Select(data=offered, value=None, allowDeselect=bool(optional), **common, **more)
    seen = values[~np.isnan(values)]
    hint = f"{covariate.text(seen.min())} to {covariate.text(seen.max())}" if len(seen) else ""
    hint = "YYYY-MM-DD" if covariate.kind == "date" else hint
    return dmc.TextInput(value="", placeholder=f"{hint}{optional}", autoComplete="off", **common)


def _value(fit: Fit, name: str, typed: Any) -> Any:
    text = "" if typed is None else str(typed).strip()
    if not text:
        if _may_be_missing(fit, name):
            return np.nan
        raise InputError("Needed")
    if choices := {str(k): level for k, level in enumerate(_choices(fit, name))}:
        if text not in choices:
            raise InputError("Choose from the list")
        return choices[text]
    if fit.study.covariate(name).kind == "date":
        with suppress(ValueError):
            if re.fullmatch(ISO_DATE, text):
                return pd.Timestamp(text)
        raise InputError("Write it as 2024-01-31")
    if (number := typed_number(text)) is None or not np.isfinite(number):
        raise InputError("Type a plain number")
    return number
