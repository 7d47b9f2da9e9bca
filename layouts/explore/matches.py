"""The selected unit above its matches, and the sum that leads from these rows to its difference."""

from typing import Any

from dash import html

from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch
from ahb.wording.matches import MatchLine, likeness_note, line_values, match_header, match_lines
from layouts.facts import line, table
from layouts.parts import caption, data


def matches_table(fit: Fit, match: UnitMatch) -> list[Any]:
    lines, titles = match_lines(fit, match), match_header(fit, bool(fit.study.t[match.row]))
    rows = [_line(fit, match, each) for each in lines]
    return [
        table("match-table", "The unit and its matches", titles, rows),
        caption(likeness_note(lines), " The covariates that matter most come first."),
    ]


def _line(fit: Fit, match: UnitMatch, shown: MatchLine) -> html.Tr:
    name, *numbers = shown.cells
    values = [
        html.Mark(f"≠ {text}") if differs else text
        for text, differs in zip(line_values(fit, match, shown), shown.differs, strict=True)
    ]
    head = html.Button(name, className="link", **data(unit=name)) if shown.kind == "match" else name
    return line(head, *numbers, *values, className="chosen" if shown.kind == "unit" else shown.kind)
