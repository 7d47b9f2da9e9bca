"""The last card of the Subgroups tab: the choice of columns and cut points for a forest plot."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import dcc, html

from ahb.diagnostics.forest import MOST_COLUMNS, USUAL_BANDS, split_text, visible_columns
from ahb.diagnostics.outcome_values import is_weighted
from ahb.fit.fit import Fit
from ahb.fit.follow_up import empty_times
from ahb.runs.run import Run
from ahb.tables.columns import Column
from ahb.tables.names import column_named
from ahb.wording.text import column_label, column_list
from layouts.parts import card, div, lead, searchable, waiting
from layouts.view import View, id_maker

# The field of the first column that is chosen, of the second, and so on.
split_id = id_maker("forest-split", "place")
KEYS = ("forest", "by", "bands")  # of the address
_CELLS_LOOKED_AT = 50


def forest_card(view: View, run: Run, fit: Fit) -> html.Section:
    """assets/subgroups/forest.js fills the fields from the address, or else from `first`."""
    roles, kept = fit.study.roles, visible_columns(fit, run.annotations.forest)
    apart = {*roles.covariates, roles.id_column, *empty_times(fit)}
    others = [name for name in map(str, fit.table.columns) if name not in apart]
    names = list(dict.fromkeys([*roles.covariates, *others, *(e["column"] for e in kept)]))
    for key in KEYS:
        view.track(key, "")
    choices = [{"value": name, "label": column_label(fit, name)} for name in names]
    first = [{"value": each["column"], "split": split_text(fit, each)} for each in kept]
    offers = {
        "columns": [each | {"hint": _hint(fit, each["value"]) or ""} for each in choices],
        "first": first or [{"value": names[0], "split": ""}],
    }
    columns = dmc.MultiSelect(
        id="forest-columns",
        label="Split by",
        data=choices,
        value=[],
        maxValues=MOST_COLUMNS,
        hidePickedOptions=True,
        placeholder="Add a column",
        **searchable(),
    )
    fields = [
        dmc.TextInput(id=split_id(place), value="", debounce=True, size="xs", display="none")
        for place in range(MOST_COLUMNS)
    ]
    size = "weight" if is_weighted(fit.outcome) else "size"
    return card(
        "Subgroups side by side",
        lead(
            f"The [{fit.settings.estimand}] within parts of {fit.population}. Choose columns that "
            "were fixed before treatment. A category is split by level, and a number or date into "
            f"{USUAL_BANDS} bands of about equal {size}, unless you type cut points or another "
            "number of bands."
        ),
        columns,
        div("forest-splits", *fields),
        waiting("subgroups-holder"),
        None if run.shared else _keeping(run, fit),
        dcc.Store("forest-ready"),
        dcc.Store("forest-offers", data=offers),
        id="forest-card",
    )


def kept_text(run: Run, fit: Fit) -> str:
    """Empty if the report has no forest."""
    parts = []
    for each in visible_columns(fit, run.annotations.forest):
        split = split_text(fit, each)
        parts.append(column_list(fit, [each["column"]]) + f" ({split})" * bool(split))
    return f"In the report: {', '.join(parts)}. Its rules for small groups apply." * bool(parts)


def _keeping(run: Run, fit: Fit) -> Any:
    kept = kept_text(run, fit)
    return div(
        "forest-keeping",
        dmc.Button("Put this in the report", id="forest-keep", size="xs"),
        dmc.Button(
            "Take it out", id="forest-drop", size="xs", variant="default", disabled=not kept
        ),
        html.Div(kept, id="forest-kept", className="caption", role="status"),
    )


def _hint(fit: Fit, name: str) -> str | None:
    """What its field says while it is empty. None for a column that takes no cut points."""
    if name in fit.study.names:
        kind = fit.study.covariate(name).kind
    elif [*map(str, fit.table.columns)].count(name) > 1:
        return None
    else:
        kind = Column(column_named(fit.table, name).dropna().head(_CELLS_LOOKED_AT)).kind
    if kind == "category" or name == fit.study.roles.treatment:
        return None
    if name in fit.study.names and _is_two_valued(fit, name):
        return None
    return "Such as 2020-06-30, or 3 bands" if kind == "date" else "Such as 35, 50, or 3 bands"


def _is_two_valued(fit: Fit, name: str) -> bool:
    return pd.Series(fit.study.values(name)).nunique() <= 2
