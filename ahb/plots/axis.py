"""Where a covariate's values lie along an axis, with room for ties, levels and missing values.

Each distinct value has a *slot*, over which its rows are spread. Slots never overlap and a box is
drawn around whole slots, so a point is inside a drawn box exactly when its value is. A value that
many rows share, such as zero earnings, gets a widened slot: a *lane*. Values far from the units in
the average are squeezed, in their order, into a *tail* at that end of the axis.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ahb.fit.fit import Fit
from ahb.fit.follow_up import STATUSES, statuses
from ahb.memo import per_fit
from ahb.plots.bulk import bulk
from ahb.plots.theme import FAINT, GRIDLINE, escape, shortened, translucent
from ahb.plots.ticks import Ticks, date_ticks, number_ticks, ticks_within
from ahb.tables.covariate import Covariate
from ahb.wording.text import abridged
from ahb.wording.times import by_horizon

Span = tuple[float, float]
_MOST_STEPS_OF_A_LATTICE = 120
_LEAST_LANE_SHARE = 0.05
_FEWEST_IN_A_LANE = 8
_FEWEST_VALUES_FOR_TAILS = 12
_TAIL_WIDTH, _TAIL_GAP = 0.1, 0.015  # of the rest of the axis
_TAIL_NAMES = {"number": ("lower", "higher"), "date": ("earlier", "later")}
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
    inner: slice  # the slots of `values` that are in no tail

    @property
    def has_missing(self) -> bool:
        return len(self.left) > len(self.values)

    @property
    def extent(self) -> Span:
        return float(self.left[0]), float(self.right[-1])

    @cached_property
    def centres(self) -> np.ndarray:
        return (self.left + self.right) / 2

    @cached_property
    def tails(self) -> dict[str, Span]:
        """By the word that marks each."""
        ends = (0, self.inner.start), (self.inner.stop, len(self.values))
        return {
            _TAIL_NAMES[self.covariate.kind][side]: (self.left[first], self.right[stop - 1])
            for side, (first, stop) in enumerate(ends)
            if first < stop
        }

    @cached_property
    def to_scale(self) -> np.ndarray:
        """The rows that have a value, and are in no tail."""
        return (self.inner.start <= self.slot) & (self.slot < self.inner.stop)

    def locate(self, values: np.ndarray) -> np.ndarray:
        """The positions of numbers that need not be any row's."""
        slots = np.arange(len(self.values))
        reach = np.isin(slots, self.lanes) * (self.right - self.left)[slots] / 2
        ends = np.column_stack([self.centres[slots] - reach, self.centres[slots] + reach])
        return np.interp(values, np.repeat(self.values, 2), ends.ravel())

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
        lanes, tails = self._named(self.lanes), [sum(span) / 2 for span in self.tails.values()]
        sets = []
        for values, texts in make(self.values[self.inner]):
            positions = self.locate(values)
            free = ~np.isin(values, self._slot_values[self.lanes])
            for tail in tails:
                free &= np.abs(positions - tail) > 0.9 * _TAIL_WIDTH * np.ptp(self.extent)
            kept = [text for text, keep in zip(texts, free, strict=True) if keep]
            at = [*positions[free].tolist(), *lanes[0], *tails]
            sets.append((at, [*kept, *lanes[1], *self.tails]))
        return sets or [self._named(slots[[0, -1]])]

    def layout(self) -> dict[str, Any]:
        low, high = self.extent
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
        """Shading that marks the lanes and the tails, on the "x" or the "y" axis."""
        other = "y" if letter == "x" else "x"
        frame = {f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1}
        frame |= {"type": "rect", "fillcolor": translucent(GRIDLINE, 0.55), "layer": "below"}
        bands = [((self.left[lane], self.right[lane]), 0) for lane in self.lanes]
        return [
            frame
            | {f"{letter}0": start, f"{letter}1": end}
            | {"line": {"width": width, "color": FAINT, "dash": "dot"}}
            for (start, end), width in [*bands, *((span, 1) for span in self.tails.values())]
        ]

    @cached_property
    def _slot_values(self) -> np.ndarray:
        return np.append(self.values, np.nan)

    def texts(self, rows: np.ndarray) -> list[str]:
        """Rows' values, escaped."""
        codes, slots = pd.factorize(self.slot[rows])
        texts = [escape(self.covariate.text(value)) for value in self._slot_values[slots].tolist()]
        return [texts[code] for code in codes.tolist()]

    def _named(self, slots: np.ndarray) -> Ticks:
        texts = [shortened(self.covariate.text(v), 22) for v in self._slot_values[slots]]
        return self.centres[slots].tolist(), texts


def axis_notes(*axes: Axis) -> list[str]:
    """Where some axes are not to scale."""
    notes = []
    if any(len(axis.lanes) for axis in axes):
        notes.append("A grey band is one value, widened.")
    elif any(
        (axis.right > axis.left)[axis.inner].mean() > 0.5 for axis in axes if len(axis.values)
    ):
        notes.append("Tied units are spread out.")
    if any(axis.tails for axis in axes):
        notes.append("A dotted band holds the far values.")
    return notes


@per_fit
def covariate_axis(fit: Fit, name: str) -> Axis:
    return make_axis(fit.study.covariate(name), fit.study.values(name), fit.focal)


@per_fit
def outcome_axis(fit: Fit) -> Axis:
    """Without lanes, which would put a step in a curve."""
    return make_axis(*outcome_column(fit), fit.focal, most_lanes=0)


@per_fit
def outcome_column(fit: Fit) -> tuple[Covariate, np.ndarray]:
    """What happened to each row: an amount, the user's own level, or its status at the horizon."""
    outcome = fit.outcome
    name, label = outcome.name, fit.study.roles.label(outcome.name)
    if outcome.follow_up:
        label, labels = by_horizon(fit, abridged(label, 28)), tuple(map(str.capitalize, STATUSES))
        column = Covariate(name, "category", STATUSES, label, level_labels=labels)
        return column, statuses(fit).astype(float)
    if outcome.binary:
        return fit.study.category(name, outcome.levels), outcome.values
    return Covariate(name, "number", label=label, amounts=fit.amounts), outcome.values


def make_axis(
    covariate: Covariate, column: np.ndarray, focal: np.ndarray, most_lanes: int = 4
) -> Axis:
    distinct, slot, counts = np.unique(column, return_inverse=True, return_counts=True)
    values = distinct[~np.isnan(distinct)]
    count = len(values)
    in_steps = covariate.kind == "category" or count <= 2
    inner, lanes = slice(0, count), np.zeros(0, int)
    if in_steps:
        left, right = np.arange(count) - 0.5, np.arange(count) + 0.5
    else:
        inner = _inner_slots(values, column[focal])
        focal_share = np.bincount(slot[focal], minlength=len(distinct)) / len(focal)
        share = np.maximum(counts / len(column), focal_share)
        left, right, lanes = _to_scale(values[inner], counts[inner], share[inner], most_lanes)
        length, lanes = right[-1] - left[0], lanes + inner.start
        width, gap = _TAIL_WIDTH * length, _TAIL_GAP * length
        below = _squeezed(counts[: inner.start], left[0] - gap - width, width)
        above = _squeezed(counts[inner.stop : count], right[-1] + gap, width)
        left = np.concatenate([below[:-1], left, above[:-1]])
        right = np.concatenate([below[1:], right, above[1:]])
    if count < len(distinct):
        width = 1.0 if in_steps else 0.12 * (right[-1] - left[0])
        start = (right[-1] if count else 0) + 0.3 * width
        left, right = np.append(left, start), np.append(right, start + width)
        lanes = np.append(lanes, count)
    return Axis(covariate, values, left, right, slot, lanes, inner)


def _inner_slots(values: np.ndarray, framed: np.ndarray) -> slice:
    low, high = bulk(framed, values)
    start, stop = int(np.searchsorted(values, low)), int(np.searchsorted(values, high, "right"))
    has_tails = len(values) >= _FEWEST_VALUES_FOR_TAILS and stop - start > 2
    return slice(start, stop) if has_tails else slice(0, len(values))


def _to_scale(
    values: np.ndarray, counts: np.ndarray, share: np.ndarray, most_lanes: int
) -> tuple[np.ndarray, ...]:
    """The slots' left and right ends, and which slots are lanes."""
    gaps, length = np.diff(values), np.ptp(values)
    if length <= _MOST_STEPS_OF_A_LATTICE * gaps.min():
        return values - gaps.min() / 2, values + gaps.min() / 2, np.zeros(0, int)
    nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    widths = np.where(counts > 1, np.minimum(nearest, length / 100), 0.0)
    crowded = (share >= _LEAST_LANE_SHARE) & (counts >= _FEWEST_IN_A_LANE)
    lanes = np.sort(np.argsort(-share * crowded)[: min(most_lanes, crowded.sum())])
    added = np.zeros(len(values))
    added[lanes] = widths[lanes] = length * (0.05 + 0.4 * share[lanes])
    centres = values + np.cumsum(added) - added / 2
    return centres - widths / 2, centres + widths / 2, lanes


def _squeezed(counts: np.ndarray, start: float, width: float) -> np.ndarray:
    """The edges of a tail's slots, which give each row the same room."""
    return start + width * np.append(0, np.cumsum(counts)) / max(counts.sum(), 1)
