"""All that a change of unit, axes or selection alters. assets/explore.js draws it."""

from collections.abc import Collection
from typing import Any

from ahb.errors import InputError
from ahb.fit.browse import match_named
from ahb.fit.fit import Fit
from ahb.fit.serving import can_serve
from ahb.fit.unit import UnitMatch
from ahb.plots import bins, box_map, dimensions, theme, unit_effects
from ahb.plots.marks import marks_layout
from layouts.explore import tables
from layouts.explore.selection import selection_words
from layouts.explore.state import Shown
from layouts.explore.unit import arithmetic, group_note, rule, unit_summary
from layouts.parts import notice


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
            "rule": rule(match),
            "arithmetic": arithmetic(fit, match),
            "group-note": group_note(fit, match, selection),
        }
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
    figures: dict[str, Any] = {}
    if "map" in lacking:
        figures["map"] = box_map.box_map(fit, shown.x, shown.y, match, shown.selection)
    else:
        traces, layout = box_map.map_selection(fit, shown.x, shown.y, match)
        figures["map"] = {"last": traces, "layout": layout}
    if "dimensions" in lacking:
        figures["dimensions"] = dimensions.dimensions(fit, match, shown.selection)
    else:
        figures["dimensions"] = {"last": dimensions.dimensions_selection(fit, match)}
    if "bins" in lacking:
        figures["bins"] = bins.bins(fit, shown.along, selection=shown.selection)
    if "effects" in lacking:
        figures["effects"] = unit_effects.unit_effects(fit, selection=shown.selection)
    return figures
