"""Terms that explain themselves on hover or focus. assets/glossary.js shows the definition."""

import re
from typing import Any

from dash import html

DEFINITIONS = {
    "ATC": "Average treatment effect on the controls: what treatment would have changed, on "
    "average, for the units that went without it.",
    "ATE": "Average treatment effect: what treatment changes on average over all units, treated "
    "or not.",
    "ATT": "Average treatment effect on the treated: what treatment changed, on average, for the "
    "units that received it.",
    "arm": "The treated units, or the controls.",
    "balance": "How alike the treated units and the weighted controls are on the covariates. It "
    "says nothing about what was not measured.",
    "box": "A range or a set of levels for a few covariates, drawn around one unit. The units "
    "inside are its matched group.",
    "censored": "Last seen before the horizon without the event, so that whether it came by then "
    "is not known.",
    "chance": "Differences that come only from which units happened to be in the study. Another "
    "study of the same kind would show other ones.",
    "confounder": "Something that affects both who is treated and the outcome, so that the arms "
    "would differ even if treatment did nothing.",
    "control": "A unit that did not receive the treatment.",
    "counts as": "The value that a unit has in the means. A censored unit counts as about its "
    "predicted risk from then to the horizon, and units followed longer also stand in for it, so "
    "some count as over 100% or under 0%.",
    "covariate": "Something measured about each unit before treatment, such as age.",
    "cross-fitting": "Each row is predicted by models trained on other rows, so its own outcome "
    "stays out of its prediction.",
    "difference": "The gap in outcome between one unit and its weighted matches, adjusted for "
    "what still differs. One is noisy. Their mean, under any sampling weights, is the average "
    "effect.",
    "effective sample size": "Roughly how many equally weighted units would be as precise as these "
    "unequally weighted ones. It is small when a few carry most of the weight.",
    "gamma": "The distance, in outcome units, at which a unit stops rewarding a box and starts "
    "costing it. A larger gamma tends to give larger boxes: less noise, looser matches.",
    "gap": "The most by which any other box could beat this one's objective. At 0 the box is "
    "proven best.",
    "held out": "From the half of the rows that had no part in choosing the segments, so that a "
    "lucky pattern cannot confirm itself.",
    "interval": "A 95% interval is built to hold the true value in 95 studies of 100, if the "
    "assumptions hold. It allows for chance, not for hidden confounding.",
    "match": "One of the closest units of the other arm inside a unit's box. A unit's matches "
    "have weights that add up to 100%.",
    "matched group": "The units inside one unit's box. Their treated and control outcomes give "
    "that unit's effect.",
    "modifier": "A covariate with which the effect is larger or smaller. It need not be the cause "
    "of that, so changing it may not change the effect.",
    "objective": "What a box minimises: the sum, over the units inside, of their distance from "
    "its own unit less gamma. Lower is better.",
    "overlap": "Units of each kind are found in both arms. Where it fails there is nobody to "
    "compare with, and an estimate rests on extrapolation.",
    "p-value": "How often chance alone would give a pattern as strong as this one. Below 0.05 is "
    "taken here as more than chance.",
    "placebo test": "The same analysis where the effect is known to be zero, such as on an "
    "outcome measured before treatment. Finding an effect there is a sign of bias.",
    "prognostic score": "A unit's predicted outcome without treatment, given its covariates.",
    "propensity": "A unit's chance of being treated, given its covariates.",
    "RMSE": "Root mean squared error: the typical size of an error, with large ones counting more.",
    "sampling weight": "How many people a row stands for. Each unit counts that much in the "
    "average effect and in a group's means. A match's weight already allows for its own.",
    "segment": "The units that meet one or two plain conditions, which the data chose so as to "
    "part large effects from small ones.",
    "SMD": "Standardised mean difference: the gap between the arms' means of a covariate, in "
    "standard deviations. Within 0.1 of zero is usually taken as balanced.",
    "targeting": "Choosing whom to treat by their predicted effect, where not all can be treated.",
    "unit": "One row of the data: a person, a firm, a school.",
    "unit effect": "The estimated average effect of treatment for units like this one (the CATE). "
    "No data shows the effect on a single unit.",
}
_MARKUP = re.compile(r"(\[.+?\]|\*.+?\*)")


def term(name: str, text: str | None = None) -> html.Span:
    """For example `term("box", "boxes")`. It takes focus, so keep it out of buttons and links."""
    described: Any = {"aria-description": DEFINITIONS[name]}
    return html.Span(text or name, className="term", tabIndex=0, role="term", **described)


def explained(*content: Any) -> list[Any]:
    """The product's own sentences, in which [box] or [box|boxes] is a term, and *this* is bold."""
    parts: list[Any] = []
    for each in content:
        for at, part in enumerate(_MARKUP.split(each) if isinstance(each, str) else [each]):
            if at % 2:
                part = html.Strong(part[1:-1]) if part[0] == "*" else term(*part[1:-1].split("|"))
            parts.append(part)
    return parts
