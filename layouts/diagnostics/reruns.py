"""The two checks that match again: the placebo test, and stability."""

from collections.abc import Iterable
from typing import Any

import dash_mantine_components as dmc
from dash import html

from ahb.diagnostics.placebo import taken_columns
from ahb.diagnostics.results import Placebo, Stability
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.plots.forests import stability_plot
from ahb.runs.run import Run
from ahb.storage.annotations import Annotations
from ahb.tables.profile import levels_of
from ahb.wording.check_tables import RERUN_TITLES, rerun_cells
from ahb.wording.checks import worded_placebo, worded_stability
from ahb.wording.text import column_label, group_label
from layouts.check_job import argument_id, check_job
from layouts.facts import line, table
from layouts.parts import (
    caption,
    card,
    div,
    drawn,
    folded,
    lead,
    notes,
    notice,
    searchable,
    unbroken,
)


def placebo_card(run: Run, fit: Fit, annotations: Annotations) -> Any:
    roles, asked = fit.study.roles, {} if run.shared else run.job("placebo").arguments
    taken = (*taken_columns(fit), roles.id_column)
    columns = [name for name in map(str, fit.table.columns) if name not in taken]
    outcome = dmc.Select(
        id=argument_id("placebo", "outcome"),
        label="Outcome from before the treatment",
        placeholder="Choose a column",
        data=_options(fit, columns),
        value=asked.get("outcome"),
        allowDeselect=False,
        **searchable(len(columns)),
    )
    event = dmc.Select(
        id=argument_id("placebo", "event"),
        label="Value that counts as the event",
        value=asked.get("event"),
        allowDeselect=False,
    )
    also_drop = dmc.MultiSelect(
        id=argument_id("placebo", "also_drop"),
        label="Also leave out",
        placeholder="Optional",
        data=_options(fit, roles.covariates),
        value=asked.get("also_drop") or [],
        **searchable(),
    )
    return card(
        "Placebo test",
        lead(
            "A [placebo test] matches again on an outcome that the treatment cannot have changed, "
            "and should find nothing. That column leaves the covariates. Also leave out any that "
            "were computed from it or measured after it. Every column that you try stays in the "
            "verdict."
        ),
        check_job(
            annotations,
            "placebo",
            html.Div(outcome),
            html.Div(event, id="placebo-event", hidden=True),
            html.Div(also_drop),
        ),
        html.Div(
            placebos_view(fit, annotations.placebos),
            id="placebo-result",
            className="stack check-result",
        ),
        id="placebo-card",
    )


def _options(fit: Fit, columns: Iterable[str]) -> list[Any]:
    return [{"value": name, "label": column_label(fit, name)} for name in columns]


def event_choices(fit: Fit, column: str | None) -> list[dict[str, str]]:
    """The two values of a column that does not say which is the event, or else none."""
    try:
        choice = levels_of(fit.table, column) if column else None
    except InputError:
        return []  # the job says what is wrong with the column
    if choice is None or choice.distinct != 2 or not choice.needs_question:
        return []
    levels = [str(level) for level, _ in choice.levels]
    return [{"value": level, "label": group_label(fit, str(column), level)} for level in levels]


def placebos_view(fit: Fit, placebos: list[Placebo]) -> list[html.Div]:
    """The latest column first, under the button that ran it."""
    return [
        div("stack placebo", *_placebo(fit, found, f"placebo-text{f'-{age}' * bool(age)}"))
        for age, found in enumerate(reversed(placebos))
    ]


def _placebo(fit: Fit, stored: Placebo, text_id: str) -> list[Any]:
    found = worded_placebo(fit, stored)
    dropped = ", ".join(f'"{column_label(fit, name)}"' for name in found["dropped"])
    return [
        notice("good" if found["passed"] else "error", html.P(unbroken(found["text"]), id=text_id)),
        caption(f"It did not match on {dropped}.") if dropped else None,
        None
        if found["passed"]
        else caption(
            "The real run may also adjust for this column, so a failure is a warning and not "
            "the size of its bias."
        ),
        notes(found["notes"]),
    ]


def stability_card(fit: Fit, annotations: Annotations) -> Any:
    shown = stability_view(fit, annotations.stability)
    return card(
        "Stability",
        lead(
            "Does the estimate depend on arbitrary choices? This matches again under other seeds "
            "and other values of [gamma], which takes several times as long as the run did."
        ),
        check_job(annotations, "stability"),
        html.Div(shown, id="stability-result", className="stack check-result"),
        id="stability-card",
    )


def stability_view(fit: Fit, stored: Stability | None) -> list[Any]:
    if not stored:
        return []
    found = worded_stability(fit, stored)
    rows = [
        line(*rerun_cells(fit, rerun), className="chosen" if rerun["kind"] == "reported" else "")
        for rerun in found["runs"]
    ]
    return [
        notice(
            "good" if found["stable"] else "warning",
            html.P(unbroken(found["text"]), id="stability-text"),
        ),
        drawn("stability", "The estimate across seeds and gamma", stability_plot(fit, found)),
        notes(found["notes"]),
        folded("The reruns as a table", table("reruns", "Reruns", RERUN_TITLES, rows)),
    ]
