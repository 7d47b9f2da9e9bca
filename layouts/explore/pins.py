"""The pinned units, side by side, each with its note."""

from typing import Any

import numpy as np
from dash import html

from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch, unit_match
from ahb.runs.run import Run
from ahb.storage.annotations import Pin
from ahb.wording.matches import covariate_order, difference_sentence, match_lines
from ahb.wording.names import unit_names
from ahb.wording.rule import unit_box
from ahb.wording.sentences import outcome_text
from ahb.wording.text import column_label
from layouts.explore.unit import arm_badge, counts_text
from layouts.facts import line
from layouts.parts import aria, data

_MATCH_LABELS = ["Its matches", "Difference"]
_BOX_LABELS = ["Effect for units like it", "95% interval", "In its box"]
_MOST_LISTED = 10
_MOST_NAMED = 3


def pins_table(fit: Fit, pins: list[Pin], editable: bool) -> Any:
    if not pins:
        how = " Press Pin beside a unit's name, or P, to keep it here." if editable else ""
        return html.P(f"No unit is pinned.{how}", className="caption")
    roles, names = fit.study.roles, unit_names(fit)
    labels = [
        "Note",
        *_MATCH_LABELS * fit.has_matches,
        *_BOX_LABELS,
        *(column_label(fit, name) for name in (roles.outcome, *roles.covariates)),
    ]
    columns = [
        [_note(names[pin["row"]], pin["note"], editable), *_facts(fit, pin["row"])] for pin in pins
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
    study, show = fit.study, fit.amounts
    y, names = study.outcome.values[row], study.roles.covariates
    outcome = outcome_text(fit, y)
    values = {name: study.covariate(name).text(study.values(name)[row]) for name in names}
    try:
        match, box = unit_match(fit, row), unit_box(fit, row)
    except InputError:
        return ["No box was found", *["", ""] * (1 + fit.has_matches), outcome, *values.values()]
    effect = match.effect
    aside = None if match.in_average else html.Small("not in the average")
    return [
        *(_matches(fit, match) if fit.has_matches else ()),
        [html.Strong(show(effect["cate"], signed=True)), aside],
        show.interval(effect["low"], effect["high"]),
        counts_text(effect),
        outcome,
        *(
            [value, html.Small(box[name].text) if box[name].binding else None]
            for name, value in values.items()
        ),
    ]


def _matches(fit: Fit, match: UnitMatch) -> list[Any]:
    """Each with its weight, its outcome and where it differs; then the subtraction."""
    names = np.array([column_label(fit, name) for name in fit.study.names], object)[
        covariate_order(fit)
    ]
    items = []
    for each in match_lines(fit, match, _MOST_LISTED)[1:-1]:
        (name, weight, outcome, _), apart = each.cells, names[each.differs]
        marks = ", ".join(apart[:_MOST_NAMED])
        marks += f" and {len(apart) - _MOST_NAMED} more" * (len(apart) > _MOST_NAMED)
        words = f"{'Unit ' * (each.kind == 'match')}{name} · {weight} · outcome {outcome}"
        items.append(html.Li([words, html.Small(f"≠ {marks}") if marks else None]))
    difference = html.Strong(fit.amounts(match.effect["difference"], signed=True))
    return [html.Ul(items), [difference, html.Small(difference_sentence(fit, match))]]
