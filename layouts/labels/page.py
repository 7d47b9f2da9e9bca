"""A run's "Labels" page: what its columns, arms and outcome levels are called."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.fit.fit import Fit
from ahb.roles import ROLE_SPECS, one_line
from ahb.runs.run import Run
from ahb.study.labels import named_levels
from ahb.wording.sentences import headline_sentence
from ahb.wording.text import isolated
from layouts.label_fields import label_fields
from layouts.parts import caption, card, div, folded, notice
from layouts.view import View

_MOST_OTHER_COLUMNS = 200  # more fields make the page slow
_LEAD = (
    "The words for every page, link, report and publication table of this run. An empty field "
    "uses the name in the data. Tables of records always do, and no number changes."
)
# With `debounce`, Enter sends the text along, so a quick Enter cannot save the old one.
_fields = partial(label_fields, debounce=True)


def labels_page(view: View, run: Run, fit: Fit) -> html.Div:
    if run.shared:
        return notice("info", "Only the run's author can change its labels.")
    roles, labels = fit.study.roles, fit.study.roles.labels
    levels = named_levels(fit.table, roles)

    def fields(column: str) -> html.Div:
        return _fields([column], labels, [each for each in levels if each.column == column])

    unit = dmc.TextInput(
        id="labels-unit",
        label=ROLE_SPECS["outcome_unit"].label,
        placeholder="Such as $ or kg",
        value=roles.outcome_unit or "",
        debounce=True,
    )
    sections = [
        html.H3("Treatment"),
        fields(roles.treatment),
        html.H3("Outcome"),
        fields(roles.outcome),
        html.Div(unit, className="label-fields", hidden=fit.outcome.binary),
        html.H3("Covariates"),
        _fields(roles.covariates, labels),
        _other_columns(fit),
    ]
    bar = [
        html.Div(caption(headline_sentence(fit)), id="labels-news"),
        html.Strong("Not saved yet", id="labels-unsaved", hidden=True),
        dmc.Button("Save the labels", id="labels-save"),
    ]
    return div(
        "stack labels",
        dcc.Store("labels-saved"),
        card("Labels", *sections, lead=_LEAD),
        html.Div(bar, className="card labels-bar"),
    )


def saved_news(fit: Fit, typed: Mapping[str, str]) -> list[Any]:
    """The finding in its new words, and each label that had to be told apart from another."""
    labels = fit.study.roles.labels
    altered = [
        f"{isolated(key)} is shown as “{isolated(labels.get(key) or key)}”"
        for key, text in typed.items()
        if one_line(text) != labels.get(key, "")
    ]
    alike = notice("warning", f"Some labels read alike, so {', and '.join(altered)}.")
    return [notice("good", "Saved. ", headline_sentence(fit)), alike if altered else None]


def _other_columns(fit: Fit) -> html.Details | None:
    roles = fit.study.roles
    shown = {roles.treatment, roles.outcome, *roles.covariates}
    others = [name for name in dict.fromkeys(map(str, fit.table.columns)) if name not in shown]
    if not others:
        return None
    note = "For further outcomes, subgroups, filters and placebo tests."
    if len(others) > _MOST_OTHER_COLUMNS:
        note += f" These are the first {_MOST_OTHER_COLUMNS}; in Python, relabel takes any."
    fields = _fields(others[:_MOST_OTHER_COLUMNS], roles.labels)
    return folded(f"Other columns ({len(others):,})", caption(note), fields)
