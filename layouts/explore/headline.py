"""The average effect: the warnings, one sentence, and the three steps that lead to it."""

from dash import html

from ahb.fit import words
from ahb.fit.fit import Fit
from layouts.glossary import term
from layouts.parts import notice


def headline(fit: Fit) -> html.Div:
    show, unit = words.amounts(fit), ""
    scale = 100 if fit.study.binary else 1
    if fit.study.binary:
        show, unit = words.Amounts(show.decimals - 2), "percentage points"
    effect = fit.effect
    estimand = (" (", term(fit.settings.estimand), ")")
    is_whole = effect.estimand == fit.settings.estimand  # not so if units were left without a box
    figure = [
        html.Span(["Average effect", *(estimand if is_whole else ())], className="label"),
        html.Strong(show(scale * effect.estimate, signed=True), id="estimate"),
        html.Span(unit) if unit else None,
    ]
    text = [
        html.P(words.finding(fit), id="finding"),
        html.P(risks, id="risks") if (risks := words.risks(effect)) else None,
        html.P(
            [
                html.Span(words.row_counts(fit), id="row-counts"),
                " ",
                html.Span(words.proof(fit), id="proof"),
                " The estimate assumes that no ",
                term("confounder"),
                " is missing from the covariates.",
            ],
            className="caption",
        ),
    ]
    steps = [
        html.Tr(
            [
                html.Th(words.STEP_LABELS[name] + " (reported)" * (step is effect), scope="row"),
                html.Td(show(scale * step.estimate, signed=True)),
                html.Td(show(scale * step.se)),
            ],
            className="total" if step is effect else "",
        )
        for name, step in fit.averages.steps.items()
    ]
    titles = [
        html.Th(title, scope="col") for title in ("Step", "Points" if unit else "Effect", "SE")
    ]
    table = html.Table(
        [html.Thead(html.Tr(titles)), html.Tbody(steps)], id="steps", className="sum"
    )
    result = [html.Div(figure, className="figure"), html.Div(text), table]
    warnings = [notice("warning", warning) for warning in fit.warnings]
    return html.Div(
        [*warnings, html.Section(result, className="card headline")],
        id="headline",
        className="stack tight",
    )
