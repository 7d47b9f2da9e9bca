"""The set-up page: the table on the left, the question on the right."""

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.runs.upload import Upload
from layouts.parts import aria, card, div
from layouts.setup.choices import drafted_choices
from layouts.setup.preview import preview_card
from layouts.setup.reading import reading_card
from layouts.setup.roles import role_fields
from layouts.setup.settings import preset_values, settings_fields
from layouts.view import View


def setup_page(view: View, upload: Upload) -> html.Div:
    """The browser fills it in from the draft. Callbacks read the file and offer its columns."""
    choices = drafted_choices(upload)
    title = html.Div([html.H1(upload.name), html.P("Reading the file…", id="table-size")])
    run = [
        html.Div(id="checks", className="stack"),
        dmc.Button("Run the match", id="run", size="md", px=40, disabled=True),
    ]
    form = [
        card("The question", role_fields()),
        card("The method", *settings_fields()),
    ]
    stores = [
        dcc.Store("choices", data=dict(choices)),
        dcc.Store("choices-to-read", data=dict(choices)),
        dcc.Store("choices-to-run"),
        dcc.Store("offers"),
        dcc.Store("checked"),
        dcc.Store("checked-to-run"),
        dcc.Store("preset-values", data=preset_values()),
    ]
    return html.Div(
        [
            *stores,
            html.Header(title, className="page-header"),
            div("setup", div("stack", reading_card(upload), preview_card()), div("stack", *form)),
            html.Div(run, id="run-panel", className="card run-panel", **aria(busy="true")),
        ]
    )
