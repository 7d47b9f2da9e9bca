"""What the explorer shows, read from the query of its address."""

from collections.abc import Mapping
from dataclasses import dataclass

from ahb.diagnostics.landmarks import typical_row
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.plots.bins import default_covariate
from ahb.plots.box_map import default_axes
from ahb.plots.selection import Selection
from ahb.wording.names import unit_names
from layouts.explore.filters import read_selection

PANELS = {
    "map": "Box map",
    "covariates": "Covariates",
    "bins": "Adaptive bins",
    "group": "Group",
    "units": "Units",
    "pins": "Pins",
    "details": "Details",
}


@dataclass(frozen=True)
class Shown:
    unit: str
    panel: str
    x: str
    y: str | None  # None is the outcome, where there is only one covariate
    along: str
    selection: Selection
    fault: str  # why the address's selection is not applied, if it is not


def open_panel(query: Mapping[str, str]) -> str:
    return query["panel"] if query.get("panel") in PANELS else "map"


def read_shown(fit: Fit, query: Mapping[str, str]) -> Shown:
    def covariate(key: str, default: str) -> str:
        return query[key] if query.get(key) in fit.study.names else default

    try:
        selection, fault = read_selection(fit, query.get("where", "")), ""
    except InputError as refusal:
        selection, fault = (), str(refusal)
    x, y = default_axes(fit)
    return Shown(
        unit=query.get("unit") or unit_names(fit)[typical_row(fit)],
        panel=open_panel(query),
        x=covariate("x", x),
        y=y and covariate("y", y),
        along=covariate("along", default_covariate(fit)),
        selection=selection,
        fault=fault,
    )
