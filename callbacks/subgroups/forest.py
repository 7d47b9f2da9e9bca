"""Filling the last card of the Subgroups tab, and keeping its choice for the report."""

from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, no_update

from ahb.diagnostics.forest import forest_columns
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.runs.needs import forest_needs
from ahb.runs.precomputed import is_ready
from ahb.runs.run import Run
from ahb.wording.text import finding_text
from callbacks.access import fills, open_item, workspace
from callbacks.browser import in_browser
from layouts.check_job import awaited, check_id
from layouts.parts import notice
from layouts.subgroups.forest import KEYS, kept_text, split_id
from layouts.subgroups.forest_view import forest_view, read_columns
from layouts.view import view_id

_FIELDS = ("forest-columns", "value"), (split_id(ALL), "value")

in_browser(
    "forest.fields",
    *(Output(*field) for field in _FIELDS),
    *(Output(split_id(ALL), part) for part in ("label", "placeholder", "display")),
    *(Input(*field) for field in _FIELDS),
    *(Input(view_id(key), "data") for key in KEYS),
    State("forest-offers", "data"),
    at_once=True,
)


@fills(
    "subgroups-holder",
    *(Input(*field) for field in _FIELDS),
    Input(check_id("result", "heterogeneity"), "data"),  # the caption depends on it
    Input("forest-ready", "data"),
    at_once=True,
)
def show_forest(run: Run, fit: Fit, names: list[str], splits: list[str], *_news: object) -> Any:
    chosen, notices = read_columns(fit, asked := _asked(names, splits))
    if not is_ready(run, fit, "forest", forest_needs(chosen)):
        return [*notices, awaited("forest", "forest-ready")]
    return forest_view(fit, asked, run.annotations.heterogeneity)


@callback(
    Output("forest-kept", "children"),
    Output("forest-drop", "disabled"),
    Input("forest-keep", "n_clicks"),
    Input("forest-drop", "n_clicks"),
    *(State(*field) for field in _FIELDS),
    State("run-id", "data"),
    prevent_initial_call=True,
)
def keep(_keep: int, _drop: int, names: list[str], splits: list[str], run_id: str) -> Any:
    run = open_item(Run, run_id, to_change=True)
    fit, is_dropped = workspace().fit(run), ctx.triggered_id == "forest-drop"
    if not (is_dropped or names):
        return notice("error", "Choose one or more columns first."), no_update
    try:
        chosen = [] if is_dropped else forest_columns(fit, _asked(names, splits))
    except InputError as refusal:
        why = finding_text(fit, str(refusal))
        return notice("error", f"The report is unchanged. {why}"), no_update
    run.annotate("forest", chosen)
    return kept_text(run, fit) or "The report has no subgroups of your choice.", is_dropped


def _asked(names: list[str] | None, splits: list[str]) -> dict[str, str]:
    return {str(name): str(split or "") for name, split in zip(names or (), splits, strict=False)}
