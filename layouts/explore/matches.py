"""The selected unit above its matches, and the sum that leads from these rows to its difference."""

from typing import Any

from dash import html

from ahb.fit.fit import Fit
from ahb.fit.follow_up import has_censoring
from ahb.fit.unit import UnitMatch
from ahb.wording.counting import counting_note
from ahb.wording.matches import (
    MARKS,
    MatchLine,
    flat_sum,
    likeness_note,
    line_values,
    match_header,
    match_lines,
)
from layouts.explore.headline import equation
from layouts.facts import line, table
from layouts.glossary import term
from layouts.parts import caption, data, div

_COUNTS_AS = 3  # its place in the header


def matches_table(fit: Fit, match: UnitMatch) -> list[Any]:
    lines, titles = match_lines(fit, match), match_header(fit, bool(fit.study.t[match.row]))
    rows = [_line(fit, match, each) for each in lines]
    note = html.P(["Heaviest first. ", html.Span(likeness_note(lines), title=MARKS)])
    # A heading takes at most about three lines.
    heads = [
        html.Th(text, scope="col", style={"minWidth": f"{len(text) / 2.5:.0f}ch"})
        for text in titles
    ]
    counting = None
    if has_censoring(fit):
        heads[_COUNTS_AS].children = term("counts as", titles[_COUNTS_AS])
        counting = caption(counting_note(fit), id="counting")
    return [
        div("part-title", html.H3(["Its ", term("match", "matches")]), note),
        table("match-table", "The unit and its matches", heads, rows),
        counting,
    ]


def subtraction(fit: Fit, match: UnitMatch) -> html.Div:
    return equation(flat_sum(fit, match))


def _line(fit: Fit, match: UnitMatch, shown: MatchLine) -> html.Tr:
    name, *numbers = shown.cells
    values = [
        html.Mark(f"{text}*") if differs else text
        for text, differs in zip(line_values(fit, match, shown), shown.differs, strict=True)
    ]
    head = html.Button(name, className="link", **data(unit=name)) if shown.kind == "match" else name
    return line(head, *numbers, *values, className="chosen" if shown.kind == "unit" else shown.kind)
