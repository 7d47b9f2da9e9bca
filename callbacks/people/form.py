"""Scoring the one person in the form. What is typed is written nowhere on the server."""

from typing import Any

from dash import ALL, Input, Output, State, callback, html
from dash.exceptions import PreventUpdate

from ahb.errors import InputError
from ahb.prediction.predict import score
from ahb.runs.run import Run
from ahb.runs.warming import is_warm
from ahb.wording.new_people import OTHER_MODELS, scored_lines
from ahb.wording.new_person import NewPerson
from callbacks.access import open_item, workspace
from callbacks.browser import in_browser
from callbacks.check_jobs import start_unasked
from layouts.better import BETTER, as_better
from layouts.parts import notice
from layouts.people.form import faults, field_id, typed_person
from layouts.people.person import person_view
from layouts.view import view_id

_WARMING = "Fitting the run's models again. This is needed once, and you can go on typing."
_UNTESTED = "It is not yet known whether effects differ between people by more than chance."


@callback(
    Output("person-answer", "children"),
    Output("person-poll", "disabled"),
    Output(field_id(ALL), "error"),
    Input("person-asked", "data"),
    Input("person-poll", "n_intervals"),
    Input(BETTER, "data"),
    Input(view_id("for"), "data"),
    State(field_id(ALL), "id"),
    State("run-id", "data"),
)
def answer(
    asked: list[Any] | None, _ticks: int, better: object, mode: str, fields: list[Any], run_id: str
) -> tuple[Any, bool, list[str | None]]:
    """Showing the form starts the slow work, which is then usually done before the typing is."""
    run = open_item(Run, run_id, to_change=True)
    if mode != "one":
        raise PreventUpdate
    fit = workspace().fit(run)
    marks: list[str | None] = faults(fit, asked) if asked else [None] * len(fields)
    try:
        is_ready = is_warm(fit)
        start_unasked(run, "heterogeneity")
        if not asked:
            return None, True, marks
        table = typed_person(fit, asked)
        if not is_ready:
            return html.Div(_WARMING, className="waiting", role="status"), False, marks
        scored = score(fit, table, flag_unknown=True)
    except InputError as refusal:
        return notice("error", str(refusal)), True, marks
    # The status first: a job that has ended has already saved its result.
    is_searching = run.job("heterogeneity").status().state == "running"
    person = NewPerson(fit, scored.x[0], scored_lines(fit, scored).to_dict("records")[0])
    found = run.annotations.heterogeneity
    doubt = person.caution(found, as_better(better)) if found else _UNTESTED
    cautions = doubt, OTHER_MODELS * (not scored.own_models)
    first = [notice("warning", each) for each in cautions if each]
    view = person_view(run, person, "This person", as_better(better), "person", *first)
    return view, not is_searching, marks


in_browser(
    "people.say",
    Output("people-said", "children"),
    Input("people-person", "children"),
    Input("person-answer", "children"),
)
in_browser(
    "people.hideStale",
    Output("person-changed", "hidden"),
    Output("person-answer", "hidden"),
    Input("person-asked", "data"),
    Input(field_id(ALL), "value"),
)
in_browser(
    "people.ask",
    Output("person-asked", "data"),
    Output(field_id(ALL), "value"),
    Input("person-submit", "n_clicks"),
    Input("person-clear", "n_clicks"),
    State(field_id(ALL), "value"),
    State(field_id(ALL), "data"),
    at_once=True,
)
