"""The selected unit in words: its story, its sums, and how its box was found."""

import math
from collections.abc import Mapping
from typing import Any

from dash import html

from ahb.amounts import number_text
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch, boxes_served
from ahb.plots.selection import Selection, selected
from ahb.wording.arms import pooled_level
from ahb.wording.matches import SumLine
from ahb.wording.names import unit_names
from ahb.wording.sampling import SAMPLING_WEIGHT, sampling_cells, weighted_by
from ahb.wording.story import comparison_sentence, effect_sentence
from ahb.wording.text import arm_label, isolated
from layouts.facts import line
from layouts.glossary import term
from layouts.parts import unbroken

ARM_MARKS = {True: "◆", False: "●"}


def arm_text(fit: Fit, treated: bool) -> str:
    return f"{ARM_MARKS[treated]} {arm_label(fit, treated)}"


def arm_badge(fit: Fit, row: int) -> html.Span:
    treated = bool(fit.study.t[row])
    text = ": ".join(filter(None, [arm_text(fit, treated), pooled_level(fit, row)]))
    return html.Span(text, className="treated" if treated else "control")


def counts_text(effect: Mapping[str, Any]) -> str:
    return f"{effect['n_treated']:,} treated, {effect['n_control']:,} controls"


def unit_title(fit: Fit, row: int) -> list[Any]:
    name = html.H2(f"Unit {isolated(unit_names(fit)[row])}", id="unit-name")
    weight = [
        html.Span([term("sampling weight", SAMPLING_WEIGHT), f" {cell}"], id="unit-weight")
        for cell in sampling_cells(fit, row)
    ]
    return [name, arm_badge(fit, row), *weight]


def unit_summary(fit: Fit, match: UnitMatch, selection: Selection = ()) -> html.P:
    told = {"unit-effect": effect_sentence(fit, match)}
    if fit.has_matches:
        told = {"unit-difference": comparison_sentence(fit, match)} | told
    flags: list[Any] = []
    if not selected(fit, selection)[match.row]:
        flags.append("Outside the selection. ")
    if not match.in_average:
        flags.append("Matched on demand; this unit is not in the average. ")
    if match.effect["poor_overlap"]:
        flags += ["Poor ", term("overlap"), ": few in the other arm are like it."]
    parts = [
        html.Span(unbroken(before, html.Strong(figure), after, " "), id=key)
        for key, (before, figure, after) in told.items()
    ]
    return html.P([*parts, html.Span(flags, id="unit-flags")])


def search_details(fit: Fit, match: UnitMatch) -> html.Table:
    effect = match.effect
    proof = "Proven the best box" if effect["optimal"] else "The best found, not proven the best"
    lines = [
        line("Search", html.Td(proof, id="unit-proof")),
        line([term("gamma", "Gamma"), ", how far a member may be"], _rounded(effect["gamma"])),
        line(
            [term("objective", "Objective"), ", the lower the better"],
            _rounded(effect["objective"]),
        ),
        line([term("gap", "Gap"), " to the best possible"], _gap_text(effect)),
    ]
    return html.Table(html.Tbody(lines), className="sum")


def _rounded(value: float) -> str:
    return number_text(float(f"{value:.3g}")).replace("-", "−")


def _gap_text(effect: Mapping[str, Any]) -> str:
    """Rounded up, so that it stays a bound."""
    if effect["optimal"] or not 0 < effect["gap"] < math.inf:
        return "0" if effect["optimal"] else "unknown"
    step = 10.0 ** (math.floor(math.log10(effect["gap"])) - 2)
    return f"at most {number_text(math.ceil(effect['gap'] / step) * step)}"


def group_note(fit: Fit, match: UnitMatch, selection: Selection) -> str:
    others = match.members[match.members != match.row]
    note = f"The unit heads the {len(others):,} others in its box, and counts in its arm's mean."
    note += f" The means are {by}." if (by := weighted_by(fit)) else ""
    if outside := (~selected(fit, selection)[others]).sum():
        return f"{note} Those outside the selection ({outside:,}, in italics) still count."
    return note


def served_note(fit: Fit, row: int) -> str:
    served = boxes_served(fit, row)
    if served.empty:
        return "No box of the other arm holds this unit, so it is nobody's match."
    boxes = "1 box" if len(served) == 1 else f"{len(served):,} boxes"
    matched = ""
    if fit.has_matches:
        matched = f", and is a match in {(served['match_weight'] > 0).sum():,} of them"
    counted = ", with each unit's sampling weight over the mean one" * bool(weighted_by(fit))
    return (
        f"It lies in {boxes} of the other arm{matched}. Its weight as a match in the average is "
        f"{fit.matching.match_weights[row]:,.4g} in all{counted}."
    )


def arithmetic(lines: list[SumLine]) -> list[Any]:
    rows = [line(*cells, className=kind) for *cells, kind in lines]
    note = "Figures are rounded, so the last digit may not add up."
    return [html.Table(html.Tbody(rows), className="sum"), html.P(note, className="caption")]
