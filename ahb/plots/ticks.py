"""Round ticks at several densities, for axes that Plotly cannot tick itself."""

import numpy as np
import pandas as pd

from ahb.amounts import Amounts

Ticks = tuple[list[float], list[str]]
MOST_TICKS_SHOWN = 8
_MOST_TICKS = 300
_DATE_STEPS = (
    *((f"{years}YS", "%Y", 365 * years) for years in (50, 20, 10, 5, 2, 1)),
    *((f"{months}MS", "%b %Y", 30 * months) for months in (6, 3, 1)),
    *((f"{days}D", "%d %b %Y", days) for days in (14, 7, 2, 1)),
    *((f"{minutes}min", "%d %b %H:%M", minutes / 1440) for minutes in (360, 60, 10, 1)),
)


def number_ticks(values: np.ndarray) -> list[tuple[np.ndarray, list[str]]]:
    """`values` ascend. Whole numbers get whole ticks."""
    low, high = values[0], values[-1]
    whole, top = (values == np.rint(values)).all(), int(np.log10(high - low) // 1)
    grouped = bool(max(abs(low), abs(high)) >= 10_000)
    sets = []
    for power in range(top, top - 3, -1):
        for step in (factor * 10.0**power for factor in (5, 2, 1)):
            ticks = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0
            if 2 <= len(ticks) <= _MOST_TICKS and (step >= 1 or not whole):
                sets.append((ticks, list(map(Amounts(max(0, -power), grouped=grouped), ticks))))
    return sets


def date_ticks(values: np.ndarray) -> list[tuple[np.ndarray, list[str]]]:
    first, last = (pd.Timestamp(int(value), unit="us") for value in values[[0, -1]])
    sets = []
    for frequency, pattern, days in _DATE_STEPS:
        if (last - first) / pd.Timedelta(days=1) <= _MOST_TICKS * days:
            dates = pd.date_range(first.normalize(), last, freq=frequency, unit="us")
            dates = dates[dates >= first]
            if len(dates) >= 2:
                sets.append((dates.to_numpy().astype(float), dates.strftime(pattern).tolist()))
    return sets


def ticks_within(sets: list[Ticks], low: float, high: float) -> Ticks:
    """The finest set that is not crowded between two positions."""
    roomy = [s for s in sets if sum(low <= tick <= high for tick in s[0]) <= MOST_TICKS_SHOWN]
    return roomy[-1] if roomy else sets[0]
