"""Step 3: fixed bins against AHB's boxes, on a curve that is steep and then flat.

Both fill in a treated unit's outcome without treatment by the plain mean of its bin's controls.
"""

from dataclasses import dataclass

import numpy as np

from ahb.fit.fit import Fit
from ahb.fit.pipeline import run_match
from ahb.lessons.studies import rmse, simulated_roles, truth
from ahb.memo import memoised
from ahb.settings import Settings
from ahb.simulation import simulate

BEND = 0.3  # where the design "steep_flat" levels off
# Each width puts an edge on the bend, which is the kindest case for fixed bins.
WIDTHS = (0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.3)
PARTS = ("steep", "flat")
SAMPLE_SIZE = 1000


@dataclass(frozen=True)
class Binning:
    """Arrays have an entry for each treated unit."""

    filled_in: np.ndarray  # NaN where the bin has no control
    low: np.ndarray
    high: np.ndarray
    errors: dict[str, float]  # by part: the RMSE of `filled_in`
    widths: dict[str, float]  # by part: the median

    @property
    def unmatched(self) -> int:
        return int(np.isnan(self.filled_in).sum())


@dataclass(frozen=True)
class Bins:
    fit: Fit
    fixed: dict[float, Binning]
    adaptive: Binning

    def best_width(self, part: str) -> float:
        return min(self.fixed, key=lambda width: self.fixed[width].errors[part])


@memoised
def compare_bins(seed: int) -> Bins:
    table = simulate("steep_flat", SAMPLE_SIZE, seed=seed)
    fit = run_match(table, simulated_roles(table), Settings(adjust=False, n_jobs=1))
    x = fit.study.values("x1")
    spans = np.array([x[fit.boxes.members(row)[[0, -1]]] for row in fit.focal])  # rows ascend in x
    adaptive = _binning(fit, fit.units["mean_y_control"].to_numpy(), *spans.T)
    return Bins(fit, {width: _fixed(fit, width) for width in WIDTHS}, adaptive)


def _fixed(fit: Fit, width: float) -> Binning:
    t, y = fit.study.t, fit.outcome.values
    bin_of = (fit.study.values("x1") / width).astype(int)
    totals, counts = np.bincount(bin_of, y * ~t), np.bincount(bin_of, ~t)
    means, own = totals / np.where(counts > 0, counts, np.nan), bin_of[fit.focal]
    return _binning(fit, means[own], own * width, np.minimum((own + 1) * width, 1))


def _binning(fit: Fit, filled_in: np.ndarray, low: np.ndarray, high: np.ndarray) -> Binning:
    steep = fit.study.values("x1")[fit.focal] < BEND
    misses = filled_in - truth(fit, "true_y0")[fit.focal]
    parts = dict(zip(PARTS, (steep, ~steep), strict=True))
    errors = {part: rmse(misses[units]) for part, units in parts.items()}
    widths = {part: float(np.median((high - low)[units])) for part, units in parts.items()}
    return Binning(filled_in, low, high, errors, widths)
