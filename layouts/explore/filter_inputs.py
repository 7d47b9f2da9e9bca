"""The inputs of one column's filter, filled with what is already selected on it."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np

from ahb.fit.fit import Fit
from ahb.plots.selection import Field, Filter, Selection, field_values
from layouts.explore.filters import bound_text
from layouts.parts import aria, searchable


def filter_inputs(fit: Fit, field: Field, selection: Selection) -> list[Any]:
    """All are there for any column, so that one callback can read them. Some are hidden."""
    covariate, values = field_values(fit, field)
    present = next((each for each in selection if each.field == field), Filter(field))
    is_category = covariate.kind == "category"
    has_missing = not field.is_measure and np.isnan(values).any()
    bounds = [
        dmc.TextInput(
            id=f"filter-{label.lower()}",
            value="" if bound is None else bound_text(covariate, bound),
            placeholder=f"{label} YYYY-MM-DD" if covariate.kind == "date" else label,
            debounce=True,  # the value then comes with Enter, never after it
            size="xs",
            w=140 if covariate.kind == "date" else 96,
            style=_shown_if(not is_category),
            **aria(label=label),
        )
        for label, bound in (("From", present.low), ("To", present.high))
    ]
    levels = dmc.MultiSelect(
        id="filter-levels",
        data=[str(level) for level in covariate.levels],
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
