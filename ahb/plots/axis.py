"""Where a covariate's values lie along an axis, with room for ties, levels and missing values.

Each distinct value has a *slot*, over which its rows are spread. Slots never overlap and a box is
drawn around whole slots, so a point is inside a drawn box exactly when its value is. A value that
many rows share, such as zero earnings, gets a widened slot: a *lane*.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ahb.fit.fit import Fit
from ahb.memo import per_fit
from ahb.plots.theme import GRIDLINE, escape, shortened, translucent
from ahb.plots.ticks import Ticks, date_ticks, number_ticks, ticks_within
from ahb.tables.covariate import Covariate

Span = tuple[float, float]
_MOST_STEPS_OF_A_LATTICE = 120
_LEAST_LANE_SHARE = 0.05
_FEWEST_IN_A_LANE = 8
_MOST_LANES = 4
FILL = 0.8  # of a slot, so that no point touches a box's edge


@dataclass(frozen=True, eq=False)
class Axis:
    """Slots follow `values`, and one more at the end is for missing values if there are any."""

    covariate: Covariate
    values: np.ndarray  # distinct and ascending
    left: np.ndarray
    right: np.ndarray
    slot: np.ndarray  # each row's
    lanes: np.ndarray  # the slots that are wider than to scale

    @property
    def has_missing(self) -> bool:
        return len(self.left) > len(self.values)

    @property
    def extent(self) -> Span:
        return float(self.left[0]), float(self.right[-1])

    @cached_property
    def centres(self) -> np.ndarray:
        return (self.left + self.right) / 2

    def place(self, rows: np.ndarray, direction: int = 0) -> np.ndarray:
        """Rows' positions. Give a plot's two axes directions 0 and 1, so ties fill an area."""
        slots = self.slot[rows]
        # Irrational steps spread any number of tied rows evenly, and the same way every time.
        offset = (0.5 + rows * ((5**0.5 - 1) / 2, 2**0.5 - 1)[direction]) % 1 - 0.5
        return self.centres[slots] + FILL * offset * (self.right[slots] - self.left[slots])

    def runs(self, slots: np.ndarray) -> list[tuple[int, int]]:
        """The first and last slot of each stretch of the smallest box around some slots."""
        observed = slots[slots < len(self.values)]
        if self.covariate.kind == "category":
            levels = np.unique(observed)
            runs = np.split(levels, np.flatnonzero(np.diff(levels) > 1) + 1) if len(levels) else []
            ends = [(int(run[0]), int(run[-1])) for run in runs]
        else:
            ends = [(int(observed.min()), int(observed.max()))] if len(observed) else []
        return ends + [(len(self.values),) * 2] * (len(observed) < len(slots))

    def spans(self, slots: np.ndarray) -> list[Span]:
        return [(float(self.left[a]), float(self.right[b])) for a, b in self.runs(slots)]

    @cached_property
    def tick_sets(self) -> list[Ticks]:
        """From coarse to fine, so that a zoomed plot can pick its own."""
        slots = np.arange(len(self.left))
        if self.covariate.kind == "category" or len(self.values) <= 2:
            return [self._named(slots)]
        make = date_ticks if self.covariate.kind == "date" else number_ticks
        lanes = self._named(self.lanes)
        sets = []
        for values, texts in make(self.values):
            below = np.maximum(np.searchsorted(self.values, values, "right") - 1, 0)
            shift = self.centres[below] - self.values[below]
            shift += np.isin(below, self.lanes) * (self.right[below] - self.left[below]) / 2
            free = ~np.isin(values, self.values[self.lanes[self.lanes < len(self.values)]])
            kept = [text for text, keep in zip(texts, free, strict=True) if keep]
            sets.append(([*(values + shift)[free].tolist(), *lanes[0]], [*kept, *lanes[1]]))
        return sets or [self._named(slots[[0, -1]])]

    def layout(self, shown: Span | None = None) -> dict[str, Any]:
        low, high = shown or self.extent
        margin = (high - low) * 0.025
        positions, texts = ticks_within(self.tick_sets, low, high)
        return {
            "type": "linear",
            "title": {"text": shortened(self.covariate.label, 48)},
            "range": [low - margin, high + margin],
            "tickvals": positions,
            "ticktext": texts,
            "showgrid": self.covariate.kind != "category" and len(self.values) > 2,
        }

    def lane_shapes(self, letter: str) -> list[dict[str, Any]]:
        """Shading that marks the lanes, on the "x" or the "y" axis."""
        other = "y" if letter == "x" else "x"
        across = {f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1}
        style = {"fillcolor": translucent(GRIDLINE, 0.55), "line": {"width": 0}, "layer": "below"}
        return [
            {"type": "rect", f"{letter}0": self.left[lane], f"{letter}1": self.right[lane]}
            | across
            | style
            for lane in self.lanes
        ]

    @cached_property
    def _slot_values(self) -> np.ndarray:
        return np.append(self.values, np.nan)

    def texts(self, rows: np.ndarray) -> list[str]:
        """Rows' values, escaped."""
        codes, slots = pd.factorize(self.slot[rows])
        texts = [escape(self.covariate.text(value)) for value in self._slot_values[slots]]
        return [texts[code] for code in codes]

    def _named(self, slots: np.ndarray) -> Ticks:
        texts = [shortened(self.covariate.text(v), 22) for v in self._slot_values[slots]]
        return self.centres[slots].tolist(), texts


@per_fit
def covariate_axis(fit: Fit, name: str) -> Axis:
    return make_axis(fit.study.covariate(name), fit.study.values(name), fit.focal)


@per_fit
def outcome_axis(fit: Fit) -> Axis:
    return make_axis(fit.outcome.as_covariate, fit.outcome.values, fit.focal)


def make_axis(covariate: Covariate, column: np.ndarray, focal: np.ndarray) -> Axis:
    distinct, slot, counts = np.unique(column, return_inverse=True, return_counts=True)
    values = distinct[~np.isnan(distinct)]
    count, gaps = len(values), np.diff(values)
    lanes = np.zeros(0, int)
    if covariate.kind == "category" or count <= 2:
        centres, widths = np.arange(count, dtype=float), np.ones(count)
    elif np.ptp(values) <= _MOST_STEPS_OF_A_LATTICE * gaps.min():
        centres, widths = values, np.full(count, gaps.min())
    else:
        nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
        widths = np.where(counts[:count] > 1, np.minimum(nearest, np.ptp(values) / 100), 0.0)
        focal_share = np.bincount(slot[focal], minlength=len(distinct)) / len(focal)
        share = np.maximum(counts / len(column), focal_share)[:count]
        crowded = (share >= _LEAST_LANE_SHARE) & (counts[:count] >= _FEWEST_IN_A_LANE)
        lanes = np.sort(np.argsort(-share * crowded)[: min(_MOST_LANES, crowded.sum())])
        seen = column[focal][~np.isnan(column[focal])]
        scale = max(np.ptp(seen) if len(seen) else 0, np.ptp(values) / 5)
        added = np.zeros(count)
        added[lanes] = scale * (0.05 + 0.4 * share[lanes])
        widths[lanes] = added[lanes]
        centres = values + np.cumsum(added) - added / 2
    left, right = centres - widths / 2, centres + widths / 2
    if count < len(distinct):
        length = right[-1] - left[0] if count else 1.0
        width = 1.0 if covariate.kind == "category" or count <= 2 else 0.12 * length
        start = (right[-1] if count else 0) + 0.3 * width
        left, right = np.append(left, start), np.append(right, start + width)
        lanes = np.append(lanes, count)
    return Axis(covariate, values, left, right, slot, lanes)
