"""The explorer's address for a segment, whose open bounds become a selection's closed ones."""

from collections.abc import Sequence

import numpy as np

from ahb.diagnostics.landmarks import landmarks
from ahb.edges import period_end, read_number
from ahb.fit.fit import Fit
from ahb.heterogeneity.records import HeterogeneityRecord, Segment, Split
from ahb.plots.selection import Field, Filter, Selection, selected
from ahb.runs.run import Run
from ahb.tables.covariate import Covariate
from ahb.wording.names import unit_names
from ahb.wording.segments import is_round
from layouts.addresses import run_address
from layouts.explore.filters import write_selection


def segment_address(run: Run, fit: Fit, splits: Sequence[Split]) -> str:
    """It opens on the list of the segment's units, and on a typical one of them."""
    selection = _selection(fit, splits)
    view = {"panel": "units", "where": write_selection(fit, selection)}
    if len(units := fit.units[selected(fit, selection)[fit.focal]]):
        view["unit"] = unit_names(fit)[landmarks(units)["typical"]]
    return run_address(run, "explore", **view)


def selected_segment(
    fit: Fit, found: HeterogeneityRecord | None, selection: Selection
) -> Segment | None:
    """The segment whose link gives this selection."""
    written = write_selection(fit, selection)
    for segment in found["segments"] if found else ():
        if write_selection(fit, _selection(fit, segment["splits"])) == written:
            return segment
    return None


def _selection(fit: Fit, splits: Sequence[Split]) -> Selection:
    return tuple(_filter(fit, split) for split in splits)


def _filter(fit: Fit, split: Split) -> Filter:
    name, codes = split["covariate"], split["levels"]
    covariate, values = fit.study.covariate(name), fit.study.values(name)
    missing = split["missing"] and bool(np.isnan(values).any())
    if codes is not None or covariate.kind == "category":
        levels = covariate.levels if codes is None else [covariate.levels[k] for k in codes]
        return Filter(Field(name), levels=tuple(map(str, levels)), missing=missing or not levels)
    low = None if split["over"] is None else _first_over(covariate, values, split["over"])
    high = None if split["up_to"] is None else _last_up_to(covariate, values, split["up_to"])
    return Filter(Field(name), low, high, missing=missing)


def _first_over(covariate: Covariate, values: np.ndarray, cut: float) -> float:
    if not (values > cut).any():
        return float(np.ceil(np.nextafter(cut, np.inf)))
    first = float(values[values > cut].min())
    if covariate.kind == "date":
        return first
    # In single precision 0.7 lies just under 0.7, so the short bound would leave it out.
    short = read_number(covariate.edge_text(first, cut))
    return short if cut < short <= first else first


def _last_up_to(covariate: Covariate, values: np.ndarray, cut: float) -> float:
    outside = float(values[values > cut].min(initial=np.inf))
    if covariate.kind == "date":
        return period_end(cut, outside)
    short = cut if is_round(cut) else read_number(covariate.edge_text(cut, outside))
    return short if cut <= short < outside else cut
