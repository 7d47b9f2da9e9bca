"""The pinned units, side by side, each with its note."""

from typing import Any

import numpy as np
from dash import html

from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch, unit_match
from ahb.runs.run import Run
from ahb.storage.annotations import Pin
from ahb.wording.counting import on_one_line, outcome_cells
from ahb.wording.matches import covariate_order, difference_sentence, match_lines
from ahb.wording.names import unit_names
from ahb.wording.rule import member_text, unit_box
from ahb.wording.sampling import sampling_cells, sampling_titles
from ahb.wording.text import column_label, lower_first
from layouts.explore.unit import arm_badge, counts_text
from layouts.facts import line
from layouts.parts import aria, data, unbroken

_MOST_LISTED = 10
_MOST_NAMED = 3


def pins_table(fit: Fit, pins: list[Pin], editable: bool) -> Any:
    if not pins:
        how = " Press Pin beside a unit's name, or P, to keep it here." if editable else ""
        return html.P(f"No unit is pinned.{how}", className="caption")
    names = unit_names(fit)
    columns = [
        [_note(names[pin["row"]], pin["note"], editable), *_facts(fit, pin["row"])] for pin in pins
    ]
    roles = fit.study.roles
    labels = [
        "Note",
        *["Difference"] * fit.has_matches,
        *("Effect for units like it", "95% interval", "In its box"),
        *sampling_titles(fit),
        *(column_label(fit, name) for name in (roles.outcome, *roles.covariates)),
        *["Its matches"] * fit.has_matches,
    ]
    heads = [html.Th(_head(fit, pin["row"], editable), scope="col") for pin in pins]
    lines = [line(*cells) for cells in zip(labels, *columns, strict=True)]
    return html.Table([html.Thead(html.Tr([html.Td(), *heads])), html.Tbody(lines)])


def _head(fit: Fit, row: int, editable: bool) -> html.Div:
    name = unit_names(fit)[row]
    unpin = data(unpin=name) | aria(label=f"Unpin unit {name}")
    return html.Div(
        [
            html.Button(f"Unit {name}", className="link", **data(unit=name)),
            arm_badge(fit, row),
            html.Button("Unpin", className="link quiet", **unpin) if editable else None,
        ]
    )


def _note(name: str, note: str, editable: bool) -> Any:
    if not editable:
        return html.P(note, className="note")
    attributes = data(note=name) | aria(label=f"Note on unit {name}")
    return html.Textarea(note, placeholder="Add a note", maxLength=Run.LONGEST_NOTE, **attributes)


def _facts(fit: Fit, row: int) -> list[Any]:
    study, show, names = fit.study, fit.amounts, fit.study.roles.covariates
    own = [*sampling_cells(fit, row), on_one_line(outcome_cells(fit, row))]
    try:
        match, box = unit_match(fit, row), unit_box(fit, row)
    except InputError:
        values = (study.covariate(name).text(study.values(name)[row]) for name in names)
        blank = [""] * fit.has_matches
        return ["No box was found", *blank, "", "", *own, *values, *blank]
    effect = match.effect
    aside = None if match.in_average else html.Small("not in the average")
    facts = [
        [html.Strong(show(effect["cate"], signed=True)), aside],
        unbroken(show.interval(effect["low"], effect["high"])),
        counts_text(effect),
        *own,
        *(
            [
                member_text(fit, row, name, row),
                html.Small(box[name].text) if box[name].binding else None,
            ]
            for name in names
        ),
    ]
    if not fit.has_matches:
        return facts
    difference = html.Strong(show(effect["difference"], signed=True))
    return [
        [difference, html.Small(unbroken(difference_sentence(fit, match)))],
        *facts,
        _matches(fit, match),
    ]


def _matches(fit: Fit, match: UnitMatch) -> html.Ul:
    """Each with its weight, its outcome and where it differs."""
    names = np.array([column_label(fit, name) for name in fit.study.names], object)[
        covariate_order(fit)
    ]
    items = []
    for each in match_lines(fit, match, _MOST_LISTED)[1:-1]:
        (name, weight, *cells, _), apart = each.cells, names[each.differs]
        outcome = on_one_line(cells)
        outcome = lower_first(outcome) if fit.outcome.follow_up else f"outcome {outcome}"
        marks = ", ".join(apart[:_MOST_NAMED])
        marks += f" and {len(apart) - _MOST_NAMED} more" * (len(apart) > _MOST_NAMED)
        words = f"{'Unit ' * (each.kind == 'match')}{name} · {weight} · {outcome}"
        items.append(html.Li(unbroken(words, html.Small(f"Differs on {marks}") if marks else None)))
    return html.Ul(items)
