"""Finding one's way in a fit: units by name, where to start, and cells as text."""

import threading

import numpy as np
import pandas as pd

from ahb.boxes.groups import shares_admitted
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.memo import per_fit
from ahb.fit.unit import UnitMatch, unit_match
from ahb.tables.study import Covariate

_MOST_BOXES_RANKED = 5_000
_FINDING = threading.Lock()


@per_fit
def unit_names(fit: Fit) -> np.ndarray:
    """Each row's label as text, the way a URL or a search box holds it."""
    return np.array([str(label) for label in fit.labels.tolist()], dtype=object)


def match_named(fit: Fit, name: str) -> UnitMatch:
    # A page's views ask for a new unit all at once. Let one find it, and the others share it.
    with _FINDING:
        return _match_named(fit, name)


@per_fit
def _match_named(fit: Fit, name: str) -> UnitMatch:
    return unit_match(fit, row_named(fit, name))


def row_named(fit: Fit, name: str) -> int:
    rows = np.flatnonzero(unit_names(fit) == name)
    if len(rows):
        return int(rows[0])
    # One answer for unknown and left-out units, or a link's reader could test who is in the file.
    reasons = " or ".join(count.stage for count in fit.study.left_out)
    left_out = f" It may have been left out ({reasons})." if reasons else ""
    example = unit_names(fit)[typical_row(fit)]
    raise InputError(
        f'There is no unit "{name}" in the analysis.{left_out} '
        f'Units have names such as "{example}".'
    )


@per_fit
def typical_row(fit: Fit) -> int:
    """The focal unit with the median effect."""
    return landmarks(fit.units)["typical"]


def landmarks(units: pd.DataFrame) -> dict[str, int]:
    """Rows worth a look, among some lines of `Fit.units`.

    The worst matched is the one whose two predictions lie furthest from its group's means.
    """
    effects = units["cate"]
    mismatch = (units["f1"] - units["mean_f1_treated"]).abs()
    mismatch += (units["f0"] - units["mean_f0_control"]).abs()
    return {
        "typical": int(units.index[np.argsort(effects.to_numpy())[len(units) // 2]]),
        "largest": int(effects.idxmax()),
        "smallest": int(effects.idxmin()),
        "worst": int(mismatch.idxmax()),
    }


@per_fit
def most_constrained(fit: Fit) -> tuple[str, ...]:
    """The covariates, from the one whose conditions admit the fewest rows on average."""
    boxes = fit.boxes[:: -(-len(fit.boxes) // _MOST_BOXES_RANKED)]
    order = np.argsort(shares_admitted(fit.grid, boxes).mean(axis=0), kind="stable")
    return tuple(fit.study.names[k] for k in order)


def number_text(value: float) -> str:
    """Six digits, or the whole part if that is longer. A year gets no thousands separator."""
    if abs(value) >= 1e5:
        return f"{value:,.0f}" if abs(value) < 1e16 else f"{value:.6g}"
    return f"{value:,.6g}" if abs(value) >= 1e4 else f"{value + 0.0:.6g}"


def cell_text(covariate: Covariate, value: float) -> str:
    """A cell of `Study.x`."""
    if np.isnan(value):
        return "(missing)"
    if covariate.kind == "category":
        return str(covariate.levels[int(value)])
    if covariate.kind == "date":
        return str(pd.Timestamp(int(value), unit="us")).removesuffix(" 00:00:00")
    return number_text(value)
