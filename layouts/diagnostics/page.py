"""The Diagnostics tab's frame. callbacks/diagnostics.py fills in what takes time."""

from dash import dcc, html

from ahb.fit.fit import Fit
from ahb.runs.run import Run
from layouts.diagnostics.balance import balance_card
from layouts.diagnostics.models import model_cards
from layouts.diagnostics.overlap import overlap_cards
from layouts.diagnostics.reruns import placebo_card, stability_card
from layouts.diagnostics.sensitivity import sensitivity_card
from layouts.diagnostics.verdict import flow_card, verdict_card
from layouts.view import View


def diagnostics_page(view: View, run: Run, fit: Fit) -> html.Div:
    return html.Div(
        [
            dcc.Store("diagnosed", data=run.id),
            html.Div([verdict_card(), flow_card(fit)], className="opening"),
            balance_card(view, fit),
            *overlap_cards(run, fit),
            model_cards(),
            sensitivity_card(),
            html.Div([placebo_card(run, fit), stability_card()], className="halves"),
        ],
        className="stack checks",
    )
