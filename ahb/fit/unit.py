"""One unit: its matches, its group and their sums, and the units that it is a match for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ahb.boxes.box_set import BoxSet, BoxStatus
from ahb.boxes.closest import Metric
from ahb.boxes.solve import solve_one
from ahb.effects.units import unit_differences, unit_effects
from ahb.errors import InputError
from ahb.fit.distance import gamma_rule
from ahb.fit.fit import Fit
from ahb.frozen import Frozen, FrozenDict
from ahb.matching.closest import ClosestMatching, find_closest
from ahb.matching.in_boxes import BoxMatching
from ahb.matching.likeness import likeness
from ahb.memo import per_fit

NO_MATCHES = (
    "This run was saved by a version of AHB that compared each unit with its whole box. Its "
    "numbers are unchanged. A rerun gives each unit its closest matches, and a new estimate."
)


@dataclass(frozen=True, eq=False)
class UnitMatch(Frozen):
    row: int
    members: np.ndarray  # rows, the unit's own among them
    box: BoxSet  # of this unit alone
    effect: Mapping[str, Any]  # its line of `Fit.units`
    in_average: bool  # false for a unit whose box was solved on demand
    # The matches' rows, heaviest first, and their weights and distances. Empty in a run without.
    matches: np.ndarray
    weights: np.ndarray
    distances: np.ndarray


@per_fit
def unit_match(fit: Fit, row: int) -> UnitMatch:
    """A focal unit's comes from the run. Any other's is found now: by `fast`, and not balanced."""
    boxes, units, matching = fit.boxes, fit.units, fit.matching
    if not (in_average := bool(matching.is_focal[row])):
        boxes, matching, units = _on_demand(fit, row)
    weights = matching.matches(row) if fit.has_matches else pd.Series(np.zeros(0), np.arange(0))
    matches = weights.index.to_numpy()
    if isinstance(matching, ClosestMatching):
        distances = matching.distances(row, matches)
    else:
        distances = _metric(fit, bool(fit.study.t[row])).distances(row, matches)
    order = np.lexsort((fit.study.positions[matches], distances, -weights))
    return UnitMatch(
        int(row),  # a report writes it as JSON, whoever asked first
        boxes.members(row),
        boxes.of([row]),
        FrozenDict(units.loc[row].items()),
        in_average,
        *(values[order] for values in (matches, weights.to_numpy(), distances)),
    )


def _on_demand(fit: Fit, row: int) -> tuple[BoxSet, ClosestMatching | BoxMatching, pd.DataFrame]:
    study, settings = fit.study, fit.settings
    none_exists = row in fit.boxes.rows and fit.boxes.of([row]).status[0] == BoxStatus.NO_BOX
    rule = gamma_rule(fit.scale, settings)
    boxes = fit.boxes.of([row]) if none_exists else solve_one(fit.problem, row, rule)
    if not boxes.has_box[0]:
        unit, enough = fit.unit_ids[row], f"{settings.min_matches} units of the other arm"
        if boxes.undecided[0]:
            raise InputError(
                f"Unit {unit} is undecided: the search stopped before it found a box with "
                f"{enough}, or ruled one out. Raise `max_nodes`."
            )
        raise InputError(f"Unit {unit} has no box: none within the limits holds {enough}.")
    arm = bool(study.t[row])
    known = {arm: _metric(fit, arm)}
    matching = (
        find_closest(study, boxes, fit.problem.importance, settings.n_matches, known)
        if settings.adjust
        else BoxMatching.of(study, boxes)
    )
    units = unit_effects(boxes, study.t, fit.outcome, fit.predictions, settings.adjust).join(
        unit_differences(matching, fit.outcome, fit.predictions, settings.adjust)
    )
    return boxes, matching, units[fit.units.columns]


@per_fit
def _metric(fit: Fit, arm: bool) -> Metric:
    return likeness(fit.study, arm, fit.problem.importance)


def own_columns(fit: Fit, rows: np.ndarray | int) -> dict[str, Any]:
    """What it takes, beside `Fit.units`, to redo a unit's difference and the average."""
    outcome = fit.outcome
    counted = {"counts_as": outcome.values[rows]} if outcome.follow_up else {}
    return counted | ({} if outcome.sampling is None else {"sample_weight": outcome.sampling[rows]})


def can_serve(fit: Fit, row: int) -> bool:
    """Whether the average has any unit of the other arm."""
    return bool((fit.study.t[fit.focal] != fit.study.t[row]).any())


@per_fit
def boxes_served(fit: Fit, row: int) -> pd.DataFrame:
    """By the row of the box's own unit, heaviest first. A box's members share a `weight` of 1.

    `match_weight` is the row's weight in that unit's `difference`: 0 unless it is a match. With
    sampling weights, members share by theirs, and `sample_weight` is that of the box's own unit.
    """
    treated, sampling = fit.study.t[row], fit.outcome.sampling
    units = fit.units[fit.boxes.found.holds(row) & (fit.study.t[fit.focal] != treated)]
    matches = units["n_treated" if treated else "n_control"]
    served = pd.DataFrame({"weight": 1 / matches, "matches": matches, "cate": units["cate"]})
    if sampling is not None:
        [totals] = fit.boxes.of(units.index.to_numpy()).sums(sampling * (fit.study.t == treated))
        served = served.assign(weight=sampling[row] / totals, sample_weight=sampling[units.index])
    served = served.iloc[np.lexsort((fit.study.positions[served.index], -served["weight"]))]
    if isinstance(fit.matching, ClosestMatching):
        return served.assign(
            match_weight=fit.matching.served(row).reindex(served.index, fill_value=0)
        )
    return served.assign(match_weight=served["weight"]) if fit.has_matches else served
