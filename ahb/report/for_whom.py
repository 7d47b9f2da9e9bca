"""The report's section on effects that differ: what the search found, and the author's forest."""

import json
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ahb.diagnostics.forest import USUAL_BANDS, stacked, visible_columns
from ahb.diagnostics.results import ForestColumn
from ahb.fit.fit import Fit
from ahb.heterogeneity.records import Better, HeterogeneityRecord, clear_modifiers
from ahb.plots.forests import forest_plot
from ahb.plots.heterogeneity import modifiers_plot, plotted_modifiers, segments_plot, targeting_plot
from ahb.report.forest_table import forest_table
from ahb.report.safe_forest import safe_columns
from ahb.report.safe_heterogeneity import safe_record, safe_segments
from ahb.report.withholding import unnamed
from ahb.storage.annotations import Annotations
from ahb.wording import heterogeneity as words


def with_for_whom(shown: dict[str, Any], fit: Fit, annotations: Annotations) -> dict[str, Any]:
    """The report's values, with `search`, `forest` and their figures added."""
    found, chosen = annotations.heterogeneity, visible_columns(fit, annotations.forest)
    names = [each["column"] for each in chosen]
    modifiers = plotted_modifiers(found) if found and clear_modifiers(found) else []
    # One column is split in one way, since two ways could differ by a few units.
    others = [
        ForestColumn(column=n, bands=USUAL_BANDS, cuts=[]) for n in modifiers if n not in names
    ]
    columns = safe_columns(fit, chosen + others)
    # The figures show no count, but a panel of many levels keeps the largest.
    tables = {
        each.name: each.table.assign(units=np.bincount(each.places))
        for each in columns
        if each.table is not None and each.places is not None
    }
    figures: dict[str, go.Figure] = {}
    section: dict[str, Any] = {"search": None, "forest": None}
    if found:
        section["search"] = _search(fit, found, annotations.better)
        figures |= _search_figures(unnamed(fit), safe_record(fit, found), annotations, tables)
    if annotations.forest:
        section["forest"] = forest_table(fit, annotations, columns[: len(chosen)])
    if drawn := [tables[name] for name in names if name in tables]:
        figures["forest"] = forest_plot(unnamed(fit), stacked(drawn, len(annotations.forest)))
    plain = {name: json.loads(figure.to_json()) for name, figure in figures.items()}
    return shown | section | {"figures": shown["figures"] | plain}


def _search(fit: Fit, found: HeterogeneityRecord, better: Better | None) -> dict[str, Any]:
    blind, safe, show = unnamed(fit), safe_record(fit, found), fit.amounts
    segments = [
        (rule, f"{share:.0%}", "Counts only", "")
        if effect is None or low is None or high is None
        else (rule, f"{share:.0%}", show(effect, signed=True), show.interval(low, high))
        for rule, share, effect, low, high in safe_segments(fit, found)
    ]
    difference = words.difference_text(blind, safe), words.modifiers_text(blind, safe)
    return {
        "answer": words.short_answer(safe),
        "difference": " ".join(difference).strip(),
        "modifiers": [words.modifier_cells(blind, safe, each) for each in clear_modifiers(safe)],
        "segments_text": words.segments_text(safe),
        "segments": segments,
        "targeting_text": words.targeting_text(blind, safe, better),
    }


def _search_figures(
    fit: Fit, found: HeterogeneityRecord, annotations: Annotations, tables: dict[str, pd.DataFrame]
) -> dict[str, go.Figure]:
    figures, curves = {}, found["targeting"]
    if modifiers := [each for each in clear_modifiers(found) if each["covariate"] in tables]:
        drawn = found | {"modifiers": modifiers}
        figures["modifiers"] = modifiers_plot(fit, drawn, lambda _, name: tables[name])
    if found["segments"]:
        figures["segments"] = segments_plot(fit, found)
    if curves and curves[annotations.better or "higher"]:
        figures["targeting"] = targeting_plot(fit, found, annotations.better)
    return figures
