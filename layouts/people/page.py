"""The New people tab: a list to rank, or one person. The address holds only which of the two."""

import dash_mantine_components as dmc
from dash import html

from ahb.fit.fit import Fit
from ahb.runs.run import Run
from layouts.better import better_choice
from layouts.doubts import doubts_holder
from layouts.downloads import download_job
from layouts.parts import aria, card, div, lead, notice
from layouts.people.form import form_view
from layouts.people.ranking import ranking_view
from layouts.people.upload import upload_view
from layouts.view import View, control_id

MODES = {"list": "A list of people", "one": "One person"}
_FOR_READERS = "A read-only link cannot score new people. Ask the run's author for its .ahb file."
_PRIVATE = (
    "Only this browser sees the people you bring. They are in no report, export or shared link."
)


def people_page(view: View, run: Run, fit: Fit) -> html.Div:
    if run.shared:
        return div("stack", card("New people", notice("info", _FOR_READERS)))
    mode = view.track("for", "list", list(MODES))
    switch = dmc.SegmentedControl(
        id=control_id("for"),
        value=mode,
        data=[{"value": value, "label": label} for value, label in MODES.items()],
        **aria(label="Whom to score"),
    )
    title = html.Div([html.H2("What can new people expect?"), lead(_PRIVATE)])
    listing = upload_view(run), ranking_view(run)
    return div(
        "people stack",
        html.Section(
            [title, switch, better_choice(run, fit), doubts_holder()],
            className="card people-opening",
        ),
        div("stack", *listing, id="people-list-mode", hidden=mode != "list"),
        html.Div(form_view(run, fit), id="people-one-mode", hidden=mode != "one"),
        html.Div(id="people-said", className="sr", role="status"),
        download_job(),
    )
