"""Survival curves for a report of aggregates, where a step for one event would be a record."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ahb.diagnostics.curves import Curve
from ahb.matching.matching import effective_size
from ahb.study.follow_up import FollowUp

_CELLS_BETWEEN_TICKS = 10


def pooled_curve(curve: Curve, follow_up: FollowUp, fewest: int) -> Curve | None:
    """At round times, between any two of which lie enough events. None if the arm has too few.

    A number at risk is given only at such a time, or subtraction would count the events near it.
    It includes those with an event just then, so a point holds only the events before its time.
    """
    listed, ticks = curve.points["time"].to_numpy(), curve.ticks
    rows = np.flatnonzero((curve.weights > 0) & follow_up.had_event)
    rows = rows[np.argsort(follow_up.durations[rows], kind="stable")]
    event_times, weights = follow_up.durations[rows], curve.weights[rows]

    def place(time: float) -> int:
        """Of the listed point that stands for a round time. The start has none."""
        return len(listed) - 1 if time == ticks[-1] else int(np.searchsorted(listed, time)) - 1

    def is_full(start: float, stop: float) -> bool:
        ends = [listed[at] if at >= 0 else -np.inf for at in map(place, (start, stop))]
        between = weights[slice(*np.searchsorted(event_times, ends, "right"))]
        return effective_size(between) >= fewest - 1e-9

    def joined(times: np.ndarray) -> list[float]:
        cuts = [times[0]]
        for time in times[1:-1]:
            if is_full(cuts[-1], time) and is_full(time, times[-1]):
                cuts.append(time)
        return [*cuts, times[-1]]

    if not is_full(0, ticks[-1]) or np.count_nonzero(curve.weights) - len(rows) < fewest:
        return None
    coarse = joined(ticks)
    cells = (np.linspace(*ends, _CELLS_BETWEEN_TICKS + 1) for ends in pairwise(ticks))
    grid = np.unique(np.concatenate(list(cells)))
    times = [
        time
        for start, stop in pairwise(coarse)
        for time in joined(grid[(start <= grid) & (grid <= stop)])[1:]
    ]
    points = curve.points.iloc[[0, *map(place, times)]].assign(time=[0.0, *times])
    points.iloc[0, 1:] = 1.0

    shown = np.isin(ticks, coarse) & (curve.at_risk >= fewest)
    at_risk, weighted = np.where(shown, [curve.at_risk, curve.weighted_at_risk], np.nan)
    # The curve's end does hold the events at the horizon itself.
    is_rounded = bool(shown[-1] and 0 < (event_times == ticks[-1]).sum() < fewest)
    if is_rounded:
        at_risk[-1], weighted[-1] = fewest * np.round(np.array([at_risk, weighted])[:, -1] / fewest)
    return replace(
        curve,
        points=points,
        at_risk=at_risk,
        weighted_at_risk=weighted,
        pooled=True,
        last_is_rounded=is_rounded,
    )
