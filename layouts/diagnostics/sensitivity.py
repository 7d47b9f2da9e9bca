"""How strong a hidden confounder must be, beside the observed covariates."""

from typing import Any

from dash import html

from ahb.fit.fit import Fit
from ahb.plots.sensitivity import sensitivity_plot
from ahb.wording.check_tables import BENCHMARK_TITLES, benchmark_rows
from ahb.wording.checks import worded
from layouts import remembered
from layouts.facts import figures, line, number, table, words, words_title
from layouts.parts import caption, card, drawn, lead, notes, unbroken


def sensitivity_card(fit: Fit) -> Any:
    return card(
        "Sensitivity to hidden confounding",
        lead(
            "Matching cannot adjust for what was not measured. How strong would a hidden "
            "[confounder] have to be to erase the effect?"
        ),
        _findings(fit),
        id="sensitivity-card",
    )


def _findings(fit: Fit) -> html.Div:
    found = worded(fit, remembered.sensitivity(fit))
    for_interval = found["robustness_value_interval"]
    key = [
        ("robustness", "Strength to erase the estimate", f"{found['robustness_value']:.1%}"),
        (
            "robustness-interval",
            "To bring its interval to zero",
            f"{for_interval:.1%}" if for_interval else "Already there",
        ),
    ]
    if e_values := found["e_value"]:
        key.append(("e-value", "E-value", number(e_values["estimate"])))
        key.append(("e-value-interval", "E-value of the interval", number(e_values["interval"])))
    rows = [
        line(*cells, words(html.Strong(erased) if benchmark["erases_estimate"] else erased))
        for benchmark, (*cells, erased) in zip(
            found["benchmarks"], benchmark_rows(fit, found), strict=True
        )
    ]
    *titles, last = BENCHMARK_TITLES
    picture = [
        drawn("sensitivity", "Strengths that could erase the effect", sensitivity_plot(found, fit)),
        caption(
            "A confounder in the shaded area could erase the estimate. For scale, each dot is "
            "one as strong as a measured covariate. The bound is the worst case."
        ),
    ]
    facts = [
        figures(*key),
        html.P(unbroken(found["text"]), id="sensitivity-text"),
        table("benchmarks", "Covariates as yardsticks", [*titles, words_title(last)], rows)
        if rows
        else None,
        caption(
            "The E-value is the risk ratio that a confounder needs with both the treatment and "
            "the outcome to explain the effect away."
        )
        if e_values
        else None,
        notes(found["notes"]),
    ]
    halves = [html.Div(picture, className="stack"), html.Div(facts, className="stack")]
    return html.Div(halves, className="halves")
