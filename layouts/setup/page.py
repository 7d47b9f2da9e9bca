"""The set-up page: the table on the left, the question on the right."""

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.runs.upload import Upload
from layouts.parts import card, div
from layouts.setup.preview import preview_card
from layouts.setup.reading import reading_card
from layouts.setup.roles import role_fields
from layouts.setup.settings import settings_fields
from layouts.view import View


def setup_page(view: View, upload: Upload) -> html.Div:
    """It shows the draft at once. Callbacks then read the file and fill in the rest."""
    title = html.Div([html.H1(upload.name), html.P("Reading the file…", id="table-size")])
    run = [
        html.Div(id="checks", className="stack"),
        dmc.Button("Run the match", id="run", size="md", px=40),
    ]
    form = [
        card("The question", *role_fields(upload.draft("roles"))),
        card("The method", *settings_fields(upload.draft("settings"))),
    ]
    return html.Div(
        [
            dcc.Store("upload-id", data=upload.id),
            dcc.Store("table-read"),
            html.Header(title, className="page-header"),
            div(
                "setup",
                div("stack", reading_card(upload), preview_card()),
                html.Div(form, className="stack"),
            ),
            html.Div(run, className="card run-panel"),
        ]
    )
