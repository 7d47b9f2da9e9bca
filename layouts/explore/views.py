"""All that a change of unit, axes or selection alters. assets/explore/explore.js draws it."""

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch, can_serve
from ahb.memo import per_fit
from ahb.plots import bins, box_map, dimensions, theme, unit_effects
from ahb.plots.marks import marks_layout
from ahb.wording.matches import difference_sum
from ahb.wording.names import match_named
from ahb.wording.sentences import unit_sum
from layouts.explore import tables
from layouts.explore.matches import matches_table
from layouts.explore.selection import selection_words
from layouts.explore.state import Shown
from layouts.explore.unit import arithmetic, group_note, rule, unit_summary
from layouts.parts import notice

_FIGURES: dict[str, Callable[[Fit, Shown, UnitMatch | None], Any]] = {
    "map": lambda fit, shown, match: box_map.box_map(fit, shown.x, shown.y, match, shown.selection),
    "dimensions": lambda fit, shown, match: dimensions.dimensions(fit, match, shown.selection),
    "bins": lambda fit, shown, _: bins.bins(fit, shown.along, selection=shown.selection),
    "effects": lambda fit, shown, _: unit_effects.unit_effects(fit, selection=shown.selection),
}


def views(
    fit: Fit, shown: Shown, lacking: Collection[str], paging: tables.Paging
) -> dict[str, Any]:
    """One answer for all views, so they cannot disagree. The browser is `lacking` some figures."""
    selection, match = shown.selection, None
    texts: dict[str, Any] = dict.fromkeys(("rule", "arithmetic", "group-note"))
    group = {"rowData": [], "rowCount": 0}
    try:
        match = match_named(fit, shown.unit)
    except InputError as refusal:
        texts["unit-summary"] = notice("error", str(refusal))
    else:
        group = tables.group_page(fit, match, selection, paging)
        texts = {
            "unit-summary": unit_summary(fit, match, selection),
            "rule": rule(fit, match),
            "arithmetic": arithmetic(unit_sum(fit, match.effect)),
            "group-note": group_note(fit, match, selection),
        }
    if fit.has_matches:
        texts["unit-matches"] = match and matches_table(fit, match)
        texts["subtraction"] = match and arithmetic(difference_sum(fit, match))
    texts["map-notes"] = " ".join(box_map.map_notes(fit, shown.x, shown.y, match, selection))
    texts["bins-notes"] = " ".join(bins.bins_notes(fit, shown.along, match, selection))
    marks = {
        "bins": bins.bins_marks(fit, shown.along, match),
        "effects": unit_effects.effects_marks(fit, match),
    }
    return {
        "unit": match and shown.unit,
        "canServe": bool(match and can_serve(fit, match.row)),
        "texts": texts,
        "group": group,
        "ownAndMeans": tables.pinned_rows(fit, match),
        "figures": _figures(fit, shown, match, lacking),
        "marks": marks,
        "forDownload": {name: marks_layout(each) for name, each in marks.items()},
        "title": theme.escape(f"The box of unit {shown.unit}") if match else "",
        "selection": theme.escape(selection_words(fit, selection)),
    }


def _figures(
    fit: Fit, shown: Shown, match: UnitMatch | None, lacking: Collection[str]
) -> dict[str, Any]:
    """A whole figure where the browser lacks it, and otherwise only its `last` traces."""
    figures = {name: _whole(fit, name, shown) for name in _FIGURES if name in lacking}
    if "map" not in lacking:
        traces, layout = box_map.map_unit_parts(fit, shown.x, shown.y, match)
        figures["map"] = {"last": traces, "layout": layout}
    if "dimensions" not in lacking:
        figures["dimensions"] = {"last": dimensions.dimensions_unit_traces(fit, match)}
    return figures


@per_fit
def _whole(fit: Fit, name: str, shown: Shown) -> dict[str, Any]:
    """Remembered, because everyone who follows one link asks for the same figures."""
    match = None
    with suppress(InputError):
        match = match_named(fit, shown.unit)
    return _FIGURES[name](fit, shown, match).to_plotly_json()
