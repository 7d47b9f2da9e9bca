"""The average effect: the warnings, one sentence, and the three steps that lead to it."""

from typing import Any

from dash import html

from ahb.fit.fit import Fit
from ahb.wording import sentences
from layouts.facts import line
from layouts.glossary import explained, term
from layouts.parts import div, notice

_ASSUMPTION = " The estimate assumes that no [confounder] is missing from the covariates."


def headline(fit: Fit) -> html.Div:
    show, unit = sentences.headline_amounts(fit), "percentage points" * fit.outcome.binary
    effect = fit.effect
    estimand = (" (", term(fit.settings.estimand), ")")
    is_whole = effect.estimand == fit.settings.estimand  # not so if units were left without a box
    figure = [
        html.Span(["Average effect", *(estimand if is_whole else ())], className="label"),
        html.Strong(show(effect.estimate, signed=True), id="estimate"),
        html.Span(unit) if unit else None,
    ]
    facts: list[Any] = [
        html.Span(sentences.row_counts(fit), id="row-counts"),
        " ",
        html.Span(sentences.proof_sentence(fit), id="proof"),
    ]
    text = [
        html.P(sentences.headline_sentence(fit), id="finding"),
        html.P(risks, id="risks") if (risks := sentences.risks_sentence(effect)) else None,
        html.P([*facts, *explained(_ASSUMPTION)], className="caption"),
    ]
    steps = [
        line(
            sentences.STEP_LABELS[name] + " (reported)" * (step is effect),
            *(show(step.estimate, signed=True), show(step.se)),
            className="total" if step is effect else "",
        )
        for name, step in fit.steps.items()
    ]
    titles = [html.Th(t, scope="col") for t in ("Step", "Points" if unit else "Effect", "SE")]
    table = html.Table(
        [html.Thead(html.Tr(titles)), html.Tbody(steps)], id="steps", className="sum"
    )
    result = [html.Div(figure, className="figure"), html.Div(text), table]
    warnings = [notice("warning", finding.text) for finding in fit.findings]
    return div(
        "stack tight", *warnings, html.Section(result, className="card headline"), id="headline"
    )
