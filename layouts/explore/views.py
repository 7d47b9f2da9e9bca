"""All that a change of unit, axes or selection alters. assets/explore/explore.js draws it."""

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from dash import html

from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch, can_serve
from ahb.memo import per_fit
from ahb.plots import bins, box_map, dimensions, theme, unit_effects
from ahb.plots.marks import marks_layout
from ahb.wording.names import match_named
from ahb.wording.sentences import unit_sum
from layouts.explore import tables, unit
from layouts.explore.headline import average_details
from layouts.explore.matches import matches_table, subtraction
from layouts.explore.rule import rule_view
from layouts.explore.selection import selection_words
from layouts.explore.state import Shown
from layouts.parts import notice

_FIGURES: dict[str, Callable[[Fit, Shown, UnitMatch | None], Any]] = {
    "map": lambda fit, shown, match: box_map.box_map(fit, shown.x, shown.y, match, shown.selection),
    "dimensions": lambda fit, shown, match: dimensions.dimensions(fit, match, shown.selection),
    "bins": lambda fit, shown, _: bins.bins(fit, shown.along, selection=shown.selection),
    "effects": lambda fit, shown, _: unit_effects.unit_effects(fit, selection=shown.selection),
}
_PANEL_FIGURES = {"map": "map", "covariates": "dimensions", "bins": "bins", "units": "effects"}


def views(
    fit: Fit, shown: Shown, lacking: Collection[str], paging: tables.Paging
) -> dict[str, Any]:
    """The case and the open panel in one answer, so that they cannot disagree.

    The browser is `lacking` some figures, and `paging` is that of the panel's table.
    """
    match, refused = None, None
    try:
        match = match_named(fit, shown.unit)
    except InputError as refusal:
        refused = notice("error", str(refusal))
    texts = {
        "unit-title": match and unit.unit_title(fit, match.row),
        "unit-summary": unit.unit_summary(fit, match, shown.selection) if match else refused,
        "rule": match and rule_view(fit, match),
    }
    if fit.has_matches:
        texts["unit-matches"] = match and matches_table(fit, match)
        texts["subtraction"] = match and subtraction(fit, match)
    panel = _panel(fit, shown, match, paging)
    marks = panel.get("marks", {})
    return panel | {
        "unit": match and shown.unit,
        "texts": texts | panel.get("texts", {}),
        "figures": _figures(fit, shown, match, lacking),
        "marks": marks,
        "forDownload": {name: marks_layout(each) for name, each in marks.items()},
        "title": theme.escape(f"The box of unit {shown.unit}") if match else "",
        "selection": theme.escape(selection_words(fit, shown.selection)),
    }


def _panel(
    fit: Fit, shown: Shown, match: UnitMatch | None, paging: tables.Paging
) -> dict[str, Any]:
    selection = shown.selection
    if shown.panel == "map":
        notes = box_map.map_notes(fit, shown.x, shown.y, match, selection)
        return {"texts": {"map-notes": " ".join(notes)}}
    if shown.panel == "bins":
        return {
            "texts": {"bins-notes": " ".join(bins.bins_notes(fit, shown.along, match, selection))},
            "marks": {"bins": bins.bins_marks(fit, shown.along, match)},
        }
    if shown.panel == "group":
        return {
            "texts": {
                "arithmetic": match and unit.arithmetic(unit_sum(fit, match.effect)),
                "group-note": match and unit.group_note(fit, match, selection),
            },
            "group": match and tables.group_page(fit, match, selection, paging),
            "ownAndMeans": tables.pinned_rows(fit, match),
            "canServe": bool(match and can_serve(fit, match.row)),
        }
    if shown.panel == "units":
        return {
            "marks": {"effects": unit_effects.effects_marks(fit, match)},
            "position": match and tables.position_of(fit, match.row, selection, paging),
        }
    if shown.panel == "details":
        search = html.Div(unit.search_details(fit, match) if match else None, id="search")
        parts = [*average_details(fit), html.H2("How this unit's box was found"), search]
        return {"texts": {"details": parts}}
    return {}


def _figures(
    fit: Fit, shown: Shown, match: UnitMatch | None, lacking: Collection[str]
) -> dict[str, Any]:
    """The open panel's figure: whole if the browser lacks it, and otherwise its `last` traces."""
    name = _PANEL_FIGURES.get(shown.panel)
    if name and name in lacking:
        return {name: _whole(fit, name, shown)}
    if name == "map":
        traces, layout = box_map.map_unit_parts(fit, shown.x, shown.y, match)
        return {name: {"last": traces, "layout": layout}}
    if name == "dimensions":
        return {name: {"last": dimensions.dimensions_unit_traces(fit, match)}}
    return {}


@per_fit
def _whole(fit: Fit, name: str, shown: Shown) -> dict[str, Any]:
    """Remembered, because everyone who follows one link asks for the same figures."""
    match = None
    with suppress(InputError):
        match = match_named(fit, shown.unit)
    return _FIGURES[name](fit, shown, match).to_plotly_json()
