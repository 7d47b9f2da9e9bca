"""The selected unit in words: its summary, its rule and its sums."""

import math
from collections.abc import Mapping
from typing import Any

from dash import html

from ahb.amounts import number_text
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch, boxes_served
from ahb.plots.selection import Selection, selected
from ahb.study.estimand import ARM_NAMES
from ahb.wording.matches import SumLine
from ahb.wording.names import unit_names
from ahb.wording.rule import unit_box
from layouts.facts import line
from layouts.glossary import term

ARM_MARKS = {True: "◆", False: "●"}


def arm_text(treated: bool) -> str:
    return f"{ARM_MARKS[treated]} {ARM_NAMES[treated]}"


def counts_text(effect: Mapping[str, Any]) -> str:
    return f"{effect['n_treated']:,} treated, {effect['n_control']:,} controls"


def gap_text(gap: float) -> str:
    """Rounded up, so that it stays a bound."""
    if not 0 < gap < math.inf:
        return "not proven"
    step = 10.0 ** (math.floor(math.log10(gap)) - 2)
    return f"gap ≤ {number_text(math.ceil(gap / step) * step)}"


def unit_summary(fit: Fit, match: UnitMatch, selection: Selection = ()) -> list[Any]:
    effect, show, treated = match.effect, fit.amounts, bool(fit.study.t[match.row])
    proof = ("The box", "Proven optimal")
    if not effect["optimal"]:
        objective = number_text(float(f"{effect['objective']:.3g}")).replace("-", "−")
        gap = f"{gap_text(effect['gap'])} on " if 0 < effect["gap"] < math.inf else "objective "
        proof = ("Box not proven optimal", gap + objective)
    cate = f"{show(effect['cate'], signed=True)} ({show.interval(effect['low'], effect['high'])})"
    noun = "Risk difference" if fit.outcome.binary else "Effect"
    facts = {}
    if fit.has_matches:
        facts["difference"] = ("Against its matches", show(effect["difference"], signed=True))
    facts |= {
        "effect": (f"{noun} for units like it (95% interval)", cate),
        "counts": ("In its box", counts_text(effect)),
        "proof": proof,
    }
    flags: list[Any] = []
    if not selected(fit, selection)[match.row]:
        flags.append("Outside the selection. ")
    if not match.in_average:
        flags.append("Matched on demand; this unit is not in the average. ")
    if effect["poor_overlap"]:
        flags += ["Poor ", term("overlap"), ": its chance of treatment is beyond the other arm's."]
    return [
        html.Div(
            [
                html.Span(arm_text(treated), className=f"label {ARM_NAMES[treated].lower()}"),
                html.Strong(f"Unit {unit_names(fit)[match.row]}", id="unit-name"),
            ]
        ),
        *(
            html.Div([html.Span(label, className="label"), html.Span(text, id=f"unit-{key}")])
            for key, (label, text) in facts.items()
        ),
        html.P(flags, id="unit-flags"),
    ]


def group_note(fit: Fit, match: UnitMatch, selection: Selection) -> str:
    others = match.members[match.members != match.row]
    note = f"The unit heads the {len(others):,} others in its box, and counts in its arm's mean."
    if outside := (~selected(fit, selection)[others]).sum():
        return f"{note} Those outside the selection ({outside:,}, in italics) still count."
    return note


def served_note(fit: Fit, row: int) -> str:
    served, own = boxes_served(fit, row), row in fit.units.index
    if served.empty:
        return "No box of the other arm holds this unit, so it is nobody's match."
    boxes = "1 box" if len(served) == 1 else f"{len(served):,} boxes"
    matched = ""
    if fit.has_matches:
        matched = f", and is a match in {(served['match_weight'] > 0).sum():,} of them"
    return (
        f"It lies in {boxes} of the other arm{matched}. Its weight as a match in the average is "
        f"{fit.weights[row] - own:,.4g} in all."
    )


def rule(fit: Fit, match: UnitMatch) -> list[Any]:
    conditions = unit_box(fit, match.row).rule or ["every unit: no covariate is restricted"]
    return [html.Ul([html.Li(text) for text in conditions])]


def arithmetic(lines: list[SumLine]) -> list[Any]:
    rows = [line(*cells, className=kind) for *cells, kind in lines]
    note = "Figures are rounded, so the last digit may not add up."
    return [html.Table(html.Tbody(rows), className="sum"), html.P(note, className="caption")]
