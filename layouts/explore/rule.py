"""The unit's rule: each condition over its covariate's distribution, with the box and the unit."""

from typing import Any

from dash import html

from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch
from ahb.plots.strips import skyline, unit_strip
from ahb.wording.rule import Condition, rule_conditions
from layouts.explore.unit import counts_text
from layouts.glossary import term
from layouts.parts import aria, div


def rule_view(fit: Fit, match: UnitMatch) -> list[Any]:
    items = [_condition(fit, match, each) for each in rule_conditions(fit, match.row)]
    counts = html.Span(counts_text(match.effect), id="unit-counts")
    said: list[Any] = [
        "All who meet these conditions: " if items else "No condition, so all: ",
        counts,
    ]
    return [
        div("part-title", html.H3(["Its ", term("box")]), html.P(said)),
        html.Ul(items, tabIndex=0, **aria(label="The rule")) if items else None,
    ]


def _condition(fit: Fit, match: UnitMatch, condition: Condition) -> html.Li:
    strip = unit_strip(fit, match, condition.name)
    outline = ", ".join(f"{x:.1%} {1 - height:.0%}" for x, height in skyline(fit, condition.name))
    arm = "treated" if fit.study.t[match.row] else "control"
    drawing = div(
        "strip",
        html.I(className="skyline", style={"clipPath": f"polygon({outline})"}),
        *(
            html.I(className="stretch", style={"left": f"{low:.2%}", "right": f"{1 - high:.2%}"})
            for low, high in strip.stretches
        ),
        html.I(className=f"unit {arm}", style={"left": f"{strip.unit:.2%}"}),
        **aria(hidden="true"),
    )
    # A long condition takes more of the row.
    return html.Li([html.Span(condition.text), drawing], style={"flexGrow": len(condition.text)})
