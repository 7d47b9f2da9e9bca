"""One unit: its own group and effect, and the boxes in which it serves as a match."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ahb.boxes.box_set import BoxStatus
from ahb.boxes.solve import solve_one
from ahb.effects.units import unit_effects
from ahb.errors import InputError
from ahb.fit.distance import gamma_rule
from ahb.fit.fit import Fit
from ahb.frozen import Frozen, FrozenDict
from ahb.memo import per_fit


@dataclass(frozen=True, eq=False)
class UnitMatch(Frozen):
    row: int
    members: np.ndarray  # rows, the unit's own among them
    effect: Mapping[str, Any]  # its line of `Fit.units`
    in_average: bool  # false for a unit whose box was solved on demand


@per_fit
def unit_match(fit: Fit, row: int) -> UnitMatch:
    """A focal unit's box comes from the run. Any other's is solved now, with `fast`."""
    boxes, units, in_average = fit.boxes, fit.units, bool(fit.matching.is_focal[row])
    if not in_average:
        boxes = solve_one(fit.problem, row, gamma_rule(fit.scale, fit.settings))
        if not boxes.has_box[0]:
            verb = "holds" if boxes.status[0] == BoxStatus.NO_BOX else "was found that holds"
            raise InputError(
                f"Unit {fit.labels[row]} has no box: none within the limits {verb} "
                f"{fit.settings.min_matches} units of the other arm."
            )
        units = unit_effects(boxes, fit.study.t, fit.outcome, fit.predictions, fit.settings.adjust)
    return UnitMatch(row, boxes.members(row), FrozenDict(units.loc[row].items()), in_average)


def can_serve(fit: Fit, row: int) -> bool:
    """Whether the average has any unit of the other arm."""
    return bool((fit.study.t[fit.focal] != fit.study.t[row]).any())


@per_fit
def boxes_served(fit: Fit, row: int) -> pd.DataFrame:
    """By the row of the box's own unit, heaviest first. A box's matches share a weight of 1."""
    treated = fit.study.t[row]
    units = fit.units[fit.boxes.found.holds(row) & (fit.study.t[fit.focal] != treated)]
    matches = units["n_treated" if treated else "n_control"]
    served = pd.DataFrame({"weight": 1 / matches, "matches": matches, "cate": units["cate"]})
    return served.iloc[np.lexsort((fit.study.positions[served.index], matches))]
