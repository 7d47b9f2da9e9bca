"""The average effect: the warnings, one sentence, and how we got the number."""

from typing import Any

from dash import html

from ahb.diagnostics.balance import step_gaps
from ahb.fit.fit import Fit
from ahb.fit.unit import NO_MATCHES
from ahb.wording import sentences
from ahb.wording.account import account_sum, mending_sentence
from layouts.facts import line
from layouts.glossary import explained, term
from layouts.parts import div, notice

_ASSUMPTION = " The estimate assumes that no [confounder] is missing from the covariates."


def headline(fit: Fit) -> html.Div:
    show, unit = fit.amounts, ""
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
        html.P(risks, id="risks") if (risks := sentences.risks_sentence(fit)) else None,
        html.P([*facts, *explained(_ASSUMPTION)], className="caption"),
    ]
    result = [html.Div(figure, className="figure"), html.Div([*text, _account(fit)]), _steps(fit)]
    notices = [notice("info" if f.level == "note" else "warning", f.text) for f in fit.findings]
    if not fit.has_matches:
        notices.append(notice("info", NO_MATCHES))
    return div(
        "stack tight", *notices, html.Section(result, className="card headline"), id="headline"
    )


def _account(fit: Fit) -> html.Div:
    terms: list[Any] = []
    for label, sign, amount in account_sum(fit):
        terms += [html.B(sign)] if sign else []
        terms.append(html.Div([html.Span(label, className="label"), html.Strong(amount)]))
    return div(
        "account",
        html.H2("How we got the number"),
        html.Div(terms, id="account"),
        html.P(mending_sentence(fit), id="mending", className="caption"),
    )


def _steps(fit: Fit) -> html.Table:
    show, worst = fit.amounts, step_gaps(fit).max()
    steps = [
        line(
            sentences.STEP_LABELS[name] + " (reported)" * (step is fit.effect),
            *(show(step.estimate, signed=True), show(step.se), f"{worst[name]:.2f}"),
            className="total" if step is fit.effect else "",
        )
        for name, step in fit.steps.items()
    ]
    titles = ["Step", "Points" if fit.outcome.binary else "Effect", "SE", term("SMD", "Worst SMD")]
    head = html.Thead(html.Tr([html.Th(title, scope="col") for title in titles]))
    return html.Table([head, html.Tbody(steps)], id="steps", className="sum")
