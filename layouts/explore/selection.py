"""The selection: its conditions, its effect beside the whole sample's, and the filter form."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.fit.fit import Fit
from ahb.heterogeneity.records import HeterogeneityRecord
from ahb.plots.selection import MEASURES, Selection, fields
from ahb.plots.selection_effect import selection_effect
from ahb.wording.heterogeneity import all_rows_text
from ahb.wording.sampling import weighted_by
from ahb.wording.text import finding_text
from layouts.explore.filters import filter_text, write_selection
from layouts.explore.segments import selected_segment
from layouts.explore.state import Shown
from layouts.parts import aria, data, div, notice, searchable, unbroken

_OF_THE_BOX = "Boxes and their flags come from the same fit as the effects. "


def selection_words(fit: Fit, selection: Selection) -> str:
    return "; ".join(filter_text(fit, each) for each in selection)


def selection_bar(fit: Fit, shown: Shown, found: HeterogeneityRecord | None) -> list[Any]:
    if shown.fault:
        return [notice("error", f"{shown.fault} All units are shown."), _clear_button()]
    if not shown.selection:
        return []
    record, effect = selection_effect(fit, shown.selection), fit.effect
    reason, noun = record["reason"], fit.study.estimand.noun
    measures = {each.field.name for each in shown.selection if each.field.is_measure}
    if measures and measures.isdisjoint(("cate", "low", "high")):
        reason = f"{_OF_THE_BOX}{reason}"
    ends: Any = [record["estimate"], record["low"], record["high"]]
    figures = {
        "selection": (f"Selection: {record['units']:,} {noun}", None if reason else ends),
        "whole": (
            f"Whole sample: {len(fit.units):,} {noun}",
            [effect.estimate, effect.low, effect.high],
        ),
    }
    caution = "Trying many selections will turn up differences by chance."
    if found and (segment := selected_segment(fit, found, shown.selection)):
        caution = all_rows_text(fit, found, segment)
    how = f"Both are {by}, with" if (by := weighted_by(fit)) else "With"
    note = f"{how} 95% intervals. {record['note'] or ''} {caution}"
    return [
        chips_row(fit, shown.selection),
        *(
            html.Div(
                [
                    html.Span(count, id=f"{key}-count", className="label"),
                    html.Strong(_effect(fit, *ends) if ends else "Counts only", id=f"{key}-effect"),
                ]
            )
            for key, (count, ends) in figures.items()
        ),
        html.P(
            finding_text(fit, reason or note),
            id="selection-note",
            className="caution" if reason or record["note"] else "",
        ),
    ]


def _effect(fit: Fit, estimate: float, low: float, high: float) -> list[Any]:
    return unbroken(f"{fit.amounts(estimate, True)} ({fit.amounts.interval(low, high)})")


def chips_row(fit: Fit, selection: Selection) -> html.Div:
    chips = []
    for each in selection:
        text = filter_text(fit, each)
        rest = write_selection(fit, tuple(other for other in selection if other is not each))
        attributes = data(where=rest) | aria(label=f"Remove {text}")
        chips.append(html.Button(html.Span(text), className="chip", title=text, **attributes))
    return div("chips", *chips, _clear_button())


def _clear_button() -> html.Button:
    return html.Button("Clear selection", className="link", **data(where=""))


def filter_form(fit: Fit) -> html.Div:
    """A column goes by its position in `fields`, as a measure may share its name."""
    groups: dict[bool, list[dict[str, str]]] = {False: [], True: []}
    for position, field in enumerate(fields(fit)):
        label = MEASURES[field.name].name if field.is_measure else fit.study.roles.label(field.name)
        groups[field.is_measure].append({"value": str(position), "label": label})
    column = dmc.Select(
        id="filter-column",
        placeholder="Filter by a column",
        data=[
            {"group": "Columns", "items": groups[False]},
            {"group": "Results", "items": groups[True]},
        ],
        **searchable(len(groups[False])),
        clearable=True,
        clearButtonProps=aria(label="Close the filter"),
        size="xs",
        w=170,
        **aria(label="Filter by"),
    )
    return div(
        "filter",
        dcc.Store("filtered"),
        column,
        html.Div(id="filter-inputs"),
        html.Span(id="filter-fault", role="alert"),
    )
