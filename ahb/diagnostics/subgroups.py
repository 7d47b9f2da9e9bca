"""Average effects in parts of the study, or only counts where an estimate would mislead."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ahb.boxes.groups import group_sums
from ahb.boxes.solve import solve_boxes
from ahb.diagnostics.balance import worst_smd
from ahb.diagnostics.bands import cut
from ahb.diagnostics.reruns import silent
from ahb.diagnostics.selection import (
    ESTIMATED_EFFECTS,
    OUTCOME,
    column_source,
    encode_column,
    selection_source,
)
from ahb.effects.average import Averages, average_effects, effective_size
from ahb.errors import InputError
from ahb.fit.cautions import WORST_GOOD_SMD
from ahb.fit.distance import gamma_rule, study_grid, study_problem
from ahb.fit.fit import Fit
from ahb.fit.stored_boxes import pack_boxes, unpack_boxes
from ahb.models.predict import Predictions

FEWEST_UNITS = 10
FEWEST_EFFECTIVE_UNITS = 5  # in each arm
NUMBERS = (
    *("estimate", "se", "low", "high", "treated_risk", "control_risk", "risk_ratio"),
    *("effective_size", "worst_smd"),
)
_UNKNOWN = (
    "Counts only: it is not known how these units were chosen, and a choice made on the outcome "
    "finds effects that are not there. Name the columns that the choice was made on (chosen_on)."
)
_NOT_A_COVARIATE = (
    "Chosen on a column that is not a covariate, so matches come from inside the subgroup. The "
    "estimate holds only if the treatment cannot have changed that column."
)


def subgroups(fit: Fit, by: str, bands: int = 4) -> pd.DataFrame:
    """One row per level, or quantile band, of any column. The columns are those of `subgroup`."""
    if isinstance(bands, bool) or not isinstance(bands, int | np.integer) or not 2 <= bands <= 50:
        raise InputError(f"bands must be a whole number from 2 to 50, not {bands!r}.")
    column = encode_column(fit, str(by))
    source = column_source(fit, column)
    reason = source and _circular(source, str(by), fit)
    groups = cut(column.covariate, column.values, fit.focal, bands)
    records = [_record(fit, rows, reason, not column.is_matched_on) for _, rows in groups]
    table = pd.DataFrame(records, index=pd.Index([label for label, _ in groups], name=str(by)))
    return table.astype(dict.fromkeys(NUMBERS, float))


def subgroup(
    fit: Fit, rows: np.ndarray, chosen_on: str | Iterable[str] | None = None
) -> dict[str, Any]:
    """The effect among the focal units in `rows`, which are positions in the study.

    `chosen_on` names every column that the choice looked at, or `ESTIMATED_EFFECTS`. Without it
    there are only counts. Where `NUMBERS` are None, `reason` says why.
    """
    mask = np.zeros(len(fit.study), bool)
    mask[np.asarray(rows, np.intp)] = True
    names = [chosen_on] if isinstance(chosen_on, str) else list(map(str, chosen_on or ()))
    if not names:
        return _record(fit, mask, _UNKNOWN, False)
    declared, in_table = [], set(map(str, fit.table.columns))
    for name in names:
        if name == ESTIMATED_EFFECTS or (name in fit.units.columns and name not in in_table):
            return _record(fit, mask, _circular(ESTIMATED_EFFECTS, None, fit), False)
        declared.append(encode_column(fit, name))
        if source := column_source(fit, declared[-1]):
            return _record(fit, mask, _circular(source, name, fit), False)
    if source := selection_source(fit, mask[fit.focal], declared):
        found = f"These units are exactly a range of {source}."
        return _record(fit, mask, f"{found} {_circular(source, None, fit)}", False)
    return _record(fit, mask, None, not all(column.is_matched_on for column in declared))


def _circular(source: str, name: str | None, fit: Fit) -> str:
    verb = "is" if source == OUTCOME and name == fit.study.roles.outcome else "gives away"
    column = f'"{name}" {verb} {source}. ' if name else ""
    return (
        f"{column}Counts only: units chosen on {source} are chosen for their luck, so they show "
        "an effect even where there is none. Choose on a column fixed before treatment."
    )


def _record(fit: Fit, rows: np.ndarray, reason: str | None, within: bool) -> dict[str, Any]:
    chosen, t = rows[fit.focal], fit.study.t
    count = int(chosen.sum())
    record: dict[str, Any] = {
        "units": count,
        "n_treated": int(t[fit.focal[chosen]].sum()),
        "n_control": int((~t[fit.focal[chosen]]).sum()),
        **dict.fromkeys(NUMBERS),
        "reason": reason,
        "note": None,
    }
    if reason:
        return record
    if count < FEWEST_UNITS:
        reason = f"an interval needs {FEWEST_UNITS} matched units, and there are {count}."
        return record | {"reason": f"Counts only: {reason} Choose a larger group."}
    # As in the run itself. On a busy computer, more BLAS threads only wait for each other.
    with threadpool_limits(1, "blas"):
        found = _averages_within(fit, rows) if within else (_averages(fit, chosen), count)
    if found is None:
        reason = "the column is not a covariate, and too few matches lie inside the subgroup."
        way_out = "Choose a larger group with both arms in it, or add the column to the covariates."
        return record | {"reason": f"Counts only: {reason} {way_out}"}

    averages, matched = found
    part = replace(fit, averages=averages)
    size = min(effective_size(part.weights[arm]) for arm in (t, ~t))
    if size < FEWEST_EFFECTIVE_UNITS:
        reason = f"one arm amounts to {size:.1f} units, and an interval needs"
        way_out = "Choose a larger group."
        return record | {"reason": f"Counts only: {reason} {FEWEST_EFFECTIVE_UNITS}. {way_out}"}
    if not np.ptp(fit.study.y[part.weights > 0]):
        reason = "the outcome never varies among these units and their matches."
        return record | {"reason": f"Counts only: {reason} Choose a larger group."}
    worst, term = worst_smd(fit.study, part.weights, fit.settings.estimand)
    notes = [_NOT_A_COVARIATE] if within else []
    if matched < count:
        notes.append(f"This is the effect among the {matched:,} of {count:,} that have matches.")
    if worst > WORST_GOOD_SMD:
        notes.append(f'"{term}" still differs by {worst:.2f} standard deviations.')
    effect = {name: value for name, value in asdict(part.effect).items() if name in NUMBERS}
    extra = {"effective_size": size, "worst_smd": worst, "note": " ".join(notes) or None}
    return record | effect | extra


def _averages(fit: Fit, chosen: np.ndarray) -> Averages:
    units, boxes = fit.focal[chosen], fit.boxes[chosen]
    return average_effects(fit.study, fit.predictions, fit.grid, units, boxes, "subgroup")


def _averages_within(fit: Fit, rows: np.ndarray) -> tuple[Averages, int] | None:
    """Averages that draw matches only from `rows`, and how many units have any.

    Boxes and models are blind to a column that is not a covariate. With matches from outside
    the subgroup, that column's own bearing on the outcome would pass for an effect.
    """
    study, chosen = fit.study.without(~rows, "outside the subgroup"), rows[fit.focal]
    if min(study.t.sum(), (~study.t).sum()) < max(FEWEST_EFFECTIVE_UNITS, fit.settings.min_matches):
        return None
    predictions = Predictions(**{name: v[rows] for name, v in vars(fit.predictions).items()})
    grid, units = study_grid(study), (np.cumsum(rows) - 1)[fit.focal[chosen]]
    boxes = unpack_boxes(grid, pack_boxes(fit.grid, fit.boxes[chosen]))
    counts = group_sums(grid, boxes, np.column_stack([study.t, ~study.t]).astype(float))
    matched = counts.min(axis=1) > 0
    if not matched.all():
        settings = replace(
            fit.settings, solver="fast", max_nodes=None, time_limit=None, milp_solver=None
        )
        problem = study_problem(study, grid, predictions, fit.scale, settings)
        rule = gamma_rule(fit.scale, settings)
        solved = solve_boxes(problem, units[~matched], rule, settings, silent)
        boxes[~matched] = solved.boxes
        matched[~matched] = np.isfinite(solved.objective)
    if matched.sum() < FEWEST_UNITS:
        return None
    part = average_effects(study, predictions, grid, units[matched], boxes[matched], "subgroup")
    in_boxes, balanced = np.zeros((2, len(rows)))
    in_boxes[rows], balanced[rows] = part.box_weights, part.balanced_weights
    return replace(part, box_weights=in_boxes, balanced_weights=balanced), int(matched.sum())
