"""The Diagnostics tab's cards, in the order in which a referee asks."""

from dash import html

from ahb.fit.fit import Fit
from ahb.runs.needs import CHECKS
from ahb.runs.precomputed import is_ready
from ahb.runs.run import Run
from layouts.check_job import awaiting_page
from layouts.diagnostics.balance import balance_card
from layouts.diagnostics.models import model_cards
from layouts.diagnostics.overlap import overlap_cards
from layouts.diagnostics.reruns import placebo_card, stability_card
from layouts.diagnostics.sensitivity import sensitivity_card
from layouts.diagnostics.table_one import table_one_card
from layouts.diagnostics.verdict import flow_card, verdict_card
from layouts.parts import div
from layouts.view import View


def diagnostics_page(view: View, run: Run, fit: Fit) -> html.Div:
    if not is_ready(run, fit, "checks", CHECKS):
        return awaiting_page("Diagnostics", "checks")
    annotations = run.annotations
    reruns = [placebo_card(run, fit, annotations), stability_card(fit, annotations)]
    return div(
        "stack checks",
        div("opening", verdict_card(fit, annotations), flow_card(fit)),
        balance_card(view, fit),
        table_one_card(run, fit),
        *overlap_cards(run, fit),
        model_cards(fit),
        sensitivity_card(fit),
        html.Div(reruns, className="halves"),
    )
