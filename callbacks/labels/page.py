"""Saving a finished run's labels."""

from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, no_update

from ahb.errors import InputError
from ahb.fit.relabelling import relabelling
from ahb.runs.run import Run
from callbacks.access import open_item, workspace
from callbacks.browser import in_browser
from layouts.label_fields import label_id, typed_labels
from layouts.labels.page import saved_news
from layouts.parts import notice


@callback(
    Output("labels-news", "children"),
    Output("labels-saved", "data"),
    Input("labels-save", "n_clicks"),
    Input("labels-unit", "n_submit"),
    Input(label_id(ALL), "n_submit"),
    State(label_id(ALL), "value"),
    State("labels-unit", "value"),
    State("run-id", "data"),
    prevent_initial_call=True,
)
def save(
    clicks: int | None,
    submits: int | None,
    more_submits: list[int | None],
    texts: list[str],
    unit: str,
    run_id: str,
) -> tuple[Any, Any]:
    """The fields are not drawn again, so what is typed during a slow reply stays."""
    if not (clicks or submits or any(more_submits)):
        return no_update, no_update
    run, typed = open_item(Run, run_id, to_change=True), typed_labels(ctx.states_list[0])
    try:
        run.annotate("labels", relabelling(workspace().fit(run), typed, unit))
    except InputError as refusal:
        return notice("error", str(refusal)), no_update
    return saved_news(workspace().fit(run), typed), [*texts, unit]


in_browser(
    "labels.isSaved",
    Output("labels-unsaved", "hidden"),
    Input(label_id(ALL), "value"),
    Input("labels-unit", "value"),
    Input("labels-saved", "data"),
)
