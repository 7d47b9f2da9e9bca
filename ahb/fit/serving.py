"""The boxes in which a unit stands in for the other arm."""

import numpy as np
import pandas as pd

from ahb.boxes.groups import meets
from ahb.fit.fit import Fit
from ahb.fit.memo import per_fit


def can_serve(fit: Fit, row: int) -> bool:
    """Whether the average has any unit of the other arm."""
    return bool((fit.study.t[fit.focal] != fit.study.t[row]).any())


@per_fit
def boxes_served(fit: Fit, row: int) -> pd.DataFrame:
    """By the row of the box's own unit, heaviest first. A box's matches share a weight of 1."""
    treated = fit.study.t[row]
    units = fit.units[meets(fit.grid, fit.boxes, row) & (fit.study.t[fit.focal] != treated)]
    matches = units["n_treated" if treated else "n_control"]
    served = pd.DataFrame({"weight": 1 / matches, "matches": matches, "cate": units["cate"]})
    return served.iloc[np.lexsort((fit.study.positions[served.index], matches))]
