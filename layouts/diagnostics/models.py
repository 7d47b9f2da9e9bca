"""How well the outcome models predict, and which covariates the boxes constrain."""

from typing import Any

from dash import html

from ahb.diagnostics.models import model_fit
from ahb.diagnostics.outcome_values import is_weighted
from ahb.fit.fit import Fit
from ahb.fit.follow_up import has_censoring
from ahb.plots.models import constraints_plot, model_fit_plot
from ahb.wording.text import arm_titles
from ahb.wording.times import horizon_phrase
from layouts.facts import line, number, table
from layouts.glossary import term
from layouts.parts import caption, card, div, drawn, lead


def model_cards(fit: Fit) -> html.Div:
    models = card(
        "Outcome models",
        lead("The boxes follow these predictions. Good ones lie along the dashed line."),
        *_fit_view(fit),
        id="models-card",
    )
    constraints = card(
        "What the boxes constrain",
        lead("A long bar means that a [box] is usually narrow on that covariate."),
        *_constraints_view(fit),
    )
    return div("halves", models, constraints)


def _fit_view(fit: Fit) -> list[Any]:
    arms, show, binary = model_fit(fit), fit.amounts, fit.outcome.binary
    rows = [
        line(
            arm_titles(fit)[str(name)],
            number(arm["r2"]),
            show(arm["rmse"]),
            show(arm["outcome_sd"]),
            show(arm["mean_error"], signed=True),
            *[number(arm["auc"])] * binary,
        )
        for name, arm in arms.iterrows()
    ]
    titles = ["Arm", "R²", term("RMSE"), "Outcome's SD", "Mean error", *["AUC"] * binary]
    source = (
        "No row's prediction has seen its outcome, so R² can be negative."
        if arms["out_of_sample"].all()
        else "These predictions were supplied. If they saw the outcomes, this fit flatters them."
    )
    source += " Rows count by their sampling weights." * is_weighted(fit.outcome)
    if has_censoring(fit):
        source += f" The fit is to the event {horizon_phrase(fit)}, weighted for censoring."
    return [
        drawn("model-fit", "Observed against predicted outcomes", model_fit_plot(fit)),
        table("model-table", "Fit of the outcome models", titles, rows),
        caption(source),
    ]


def _constraints_view(fit: Fit) -> list[Any]:
    return [
        drawn("constraints", "How much boxes shut out, by covariate", constraints_plot(fit)),
        caption(
            "A box's bounds are its members' extremes, so a small group also looks narrow on "
            "covariates that do not matter."
        ),
    ]
