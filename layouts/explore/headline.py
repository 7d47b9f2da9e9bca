"""The average effect: the finding beside its verdict, and the details of how we got it."""

from typing import Any

from dash import dcc, html

from ahb.diagnostics.balance import step_gaps
from ahb.diagnostics.results import Verdict
from ahb.findings import Finding
from ahb.fit.fit import Fit
from ahb.runs.run import Run
from ahb.wording import sentences
from ahb.wording.account import account_sum, mending_sentence
from ahb.wording.checks import worded_findings
from ahb.wording.counting import counting_note
from ahb.wording.survival import events_sentence
from layouts.addresses import run_address
from layouts.diagnostics.verdict import LEVELS
from layouts.facts import line
from layouts.glossary import explained, term
from layouts.parts import caption, data, div, icon, notice, unbroken

# What a topic's check found, if it did not pass.
_DOUBTS = {
    "data": "doubts about the data",
    "placebo": "a placebo failed",
    "balance": "the arms still differ",
    "overlap": "thin overlap",
    "weights": "rests on few units",
    "rows": "units left out",
    "models": "weak predictions",
    "sensitivity": "sensitive to confounding",
    "stability": "unstable",
}
_MOST_DOUBTS = 2


def headline(run: Run, fit: Fit) -> html.Div:
    effect, estimand = fit.effect, (" (", term(fit.settings.estimand), ")")
    is_whole = effect.estimand == fit.settings.estimand  # not so if units were left without a box
    figure = div(
        "figure",
        html.Span(["Average effect", *(estimand if is_whole else ())], className="label"),
        html.Strong(fit.amounts(effect.estimate, signed=True), id="estimate"),
    )
    text = html.Div(
        [html.P(unbroken(sentences.headline_sentence(fit)), id="finding"), _account(fit)]
    )
    verdict = div(
        "verdict",
        dcc.Link(
            [html.Span(id="verdict-level"), html.Span(" See Diagnostics.", className="sr")],
            href=run_address(run, "diagnostics"),
            title="Open Diagnostics",
        ),
        caption(*explained("Assumes no hidden [confounder].")),
    )
    return html.Div(
        [*_notices(fit, True), html.Section([figure, text, verdict], className="card headline")],
        id="headline",
    )


def doubts_text(verdict: Verdict) -> str:
    """The topics that brought its level about."""
    level = verdict["level"]
    doubts = [
        *dict.fromkeys(_DOUBTS[f["topic"]] for f in verdict["findings"] if f["level"] == level)
    ]
    more = len(doubts) - _MOST_DOUBTS
    return "; ".join(doubts[:_MOST_DOUBTS]) + f"; {more} more" * (more > 0)


def verdict_level(verdict: Verdict) -> html.Span:
    level = verdict["level"]
    words = "The checks found no problem" if level == "ok" else doubts_text(verdict).capitalize()
    tone, name = LEVELS[level]
    return html.Span([icon(tone), html.Strong(name), html.Span(words)], className=tone)


def average_details(fit: Fit) -> list[Any]:
    risks = sentences.risks_sentence(fit)
    return [
        html.H2("How we got the number"),
        *_notices(fit, False),
        html.P(risks, id="risks") if risks else None,
        html.P(sentences.row_counts(fit), id="row-counts"),
        _events(fit) if fit.outcome.follow_up else None,
        html.P(mending_sentence(fit), id="mending"),
        _steps(fit),
        html.P(sentences.proof_sentence(fit), id="proof"),
    ]


def _events(fit: Fit) -> html.P:
    before, word, after = events_sentence(fit).partition("censored")
    parts: list[Any] = [before, term(word), f"{after} {counting_note(fit)}".rstrip()]
    return html.P(parts, id="event-counts")


def _is_urgent(finding: Finding) -> bool:
    """Doubts about the data, and failed checks, stand above the number in full."""
    return finding.level == "problem" or (finding.topic == "data" and finding.level != "note")


def _notices(fit: Fit, urgent: bool) -> list[html.Div]:
    return [
        notice("info" if each.level == "note" else "warning", each.text)
        for each in worded_findings(fit)
        if _is_urgent(each) == urgent
    ]


def _account(fit: Fit) -> html.Div:
    notes = sum(each.level == "note" for each in fit.findings)
    more = f"Details and {notes} note{'s' * (notes > 1)}" if notes else "Details"
    link = html.Button(more, className="link", **data(panel="details"))
    return div("account", equation(account_sum(fit), id="account"), link)


def equation(terms: list[tuple[str, str, str]], **options: Any) -> html.Div:
    """A sum across the page, from each term's label, sign and amount."""
    parts = [
        html.Div(
            [
                html.B(sign or None),
                html.Span(unbroken(label), className="label"),
                html.Strong(amount),
            ]
        )
        for label, sign, amount in terms
    ]
    return html.Div(parts, className="equation", **options)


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
    titles: list[Any] = ["Step", "Effect", "Standard error", term("SMD", "Worst SMD")]
    head = html.Thead(html.Tr([html.Th(title, scope="col") for title in titles]))
    return html.Table([head, html.Tbody(steps)], id="steps", className="sum")
