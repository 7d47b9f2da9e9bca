"""The Outcomes tab: the survival curves, and every outcome's effect on the same matches."""

import json
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.diagnostics.curves import survival_curves
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.plots.outcomes import outcomes_plot
from ahb.plots.survival import survival_plot
from ahb.runs.carried import carrying_fault
from ahb.runs.needs import curve_needs
from ahb.runs.precomputed import is_ready
from ahb.runs.run import Run
from ahb.wording.curves import curves_caption, ends_sentence
from ahb.wording.outcomes import (
    COMMON_SCALE,
    MISSING_VALUES,
    NOT_ADJUSTED,
    OutcomeLine,
    outcome_lines,
)
from ahb.wording.sampling import weighted
from ahb.wording.sentences import risks_sentence
from ahb.wording.survival import survival_sentences
from ahb.wording.times import by_horizon
from layouts.check_job import awaiting_page, check_job
from layouts.facts import ABSENT, figures, line, table
from layouts.outcomes.form import outcome_fields
from layouts.parts import aria, caption, card, div, drawn, lead, notice, picker, waiting
from layouts.view import View, id_maker

# Its `key` is the column and the horizon as JSON in hexadecimal: an id cannot hold every text.
remove_id = id_maker("outcome-remove", "key")
_CURVES = {"matched": "Matched", "both": "Matched and unmatched"}


def outcomes_page(view: View, run: Run, fit: Fit) -> html.Div:
    if not is_ready(run, fit, "curves", curve_needs(fit)):
        return awaiting_page("Survival", "curves")
    curves = None
    if fit.outcome.follow_up:
        choice = picker(view, "curves", "Show", "matched", _CURVES, 190)
        curves = card("Survival", waiting("survival-holder"), tools=choice, id="survival-card")
    adding = None if run.shared else check_job(run.annotations, "outcome", *outcome_fields(fit))
    effects = card(
        "Effect on each outcome",
        lead(
            "Any column that was measured after treatment can be a further outcome. Each unit "
            "keeps its [match|matches]."
        ),
        notice("warning", fault) if (fault := carrying_fault(run)) else None,
        adding,
        dcc.Store("outcomes-changed"),
        waiting("outcomes-holder"),
        id="outcomes-card",
    )
    return div("stack checks outcomes", curves, effects)


def survival_view(fit: Fit, shown: str) -> list[Any]:
    try:
        curves = survival_curves(fit, unmatched=shown == "both")
    except InputError as refusal:
        return [notice("warning", str(refusal))]
    [headline], (events, *measures) = outcome_lines(fit, []), survival_sentences(fit)
    difference = f"{headline.effect_text} ({headline.interval_text})"
    numbers = [
        ("risk-difference", by_horizon(fit, "Risk difference"), difference),
        ("risk-ratio", by_horizon(fit, "Risk ratio"), headline.ratio_text),
        ("restricted-mean", "Difference in restricted mean survival time", headline.rmst_text),
        ("hazard-ratio", "Hazard ratio", headline.hazard_ratio_text),
    ]
    label = "Survival curves, with the numbers at risk"
    return [
        drawn("survival-plot", label, survival_plot(fit, curves)),
        caption(curves_caption(fit, curves)),
        figures(*((name, title, _with_interval(text)) for name, title, text in numbers)),
        html.P(" ".join([events, risks_sentence(fit) or "", *measures]), id="survival-text"),
        caption(ends_sentence(fit, curves), id="curve-ends"),
    ]


def _with_interval(text: str) -> list[Any]:
    estimate, _, ends = text.partition("(")
    return [estimate or ABSENT, html.Small(f"95% interval {ends[:-1]}") if ends else None]


def outcomes_view(run: Run, fit: Fit) -> list[Any]:
    lines = outcome_lines(fit, run.annotations.outcomes)
    titles: list[Any] = ["Outcome", "Units", "With treatment", "Without", "Effect", "95% interval"]
    removable = len(lines) > 1 and not run.shared
    titles += [html.Span("Remove", className="sr")] * removable
    rows = [_line(each, removable) for each in lines]
    listing = table("outcomes-table", "Effect on each outcome", titles, rows)
    whom = f"Each line is for those of {fit.population} who have its outcome"
    whom_note = caption(f"{weighted(fit, whom)}.")
    if len(lines) == 1:
        return [listing, whom_note]
    return [
        drawn("outcomes-plot", "The effect on each outcome", outcomes_plot(lines)),
        caption(COMMON_SCALE),
        listing,
        whom_note,
        *(
            notice("error" if finding.level == "problem" else "warning", finding.text)
            for each in lines[1:]
            for finding in each.named_findings
        ),
        caption(MISSING_VALUES, id="outcomes-missing"),
        caption(NOT_ADJUSTED, id="outcomes-multiplicity"),
    ]


def _line(found: OutcomeLine, removable: bool) -> html.Tr:
    details = [*found.other_measures, *filter(None, [found.missing_text])]
    button = dmc.Button(
        "Remove",
        id=remove_id(json.dumps([found.column, found.horizon]).encode().hex()),
        variant="subtle",
        size="compact-xs",
        **aria(label=f"Remove {found.label}"),
    )
    return line(
        [found.label, *map(html.Small, details)],
        f"{found.units:,}",
        found.treated_text,
        found.control_text,
        found.effect_text,
        found.interval_text,
        *[None if found.is_headline else button] * removable,
        className="chosen" if found.is_headline else "",
    )
