"""What the pipeline makes. It cannot be changed, and building one checks that its parts agree."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from ahb.amounts import Amounts
from ahb.boxes.box_set import BoxSet
from ahb.boxes.problem import Problem
from ahb.effects.average import weighted_estimate
from ahb.effects.estimate import Effect, Estimate
from ahb.errors import InputError
from ahb.findings import Finding
from ahb.fit.distance import Scale, study_problem
from ahb.frozen import FrozenDict, FrozenFrame
from ahb.matching.closest import ClosestMatching
from ahb.matching.in_boxes import BoxMatching
from ahb.memo import per_fit, same_numbers
from ahb.models.models import Models, Predictions
from ahb.settings import SPECS, Settings
from ahb.study.outcome import Outcome
from ahb.study.study import RowCount, Study
from ahb.tables.levels import find_levels
from ahb.tables.names import column_named

Training = Literal["cross-fitted", "holdout", "separate table"]
_BOXES_RECOUNTED = 8


@dataclass(frozen=True)
class Provenance:
    outcome_model: str  # "stack", "bart", "supplied", or the class name of another regressor
    training: Training
    created: str  # ISO 8601, UTC
    seconds: float
    versions: Mapping[str, str]

    def __post_init__(self) -> None:
        object.__setattr__(self, "versions", FrozenDict(self.versions))

    @property
    def built_in_model(self) -> bool:
        """Any other is not stored, so a rerun needs to be given it again."""
        return self.outcome_model in SPECS["outcome_model"].choices

    @property
    def separate_training(self) -> bool:
        return self.training == "separate table"


@dataclass(frozen=True, eq=False)
class Fit:
    """A *row* is a position in `study`. Its *ID* is the user's name for it: `table`'s index."""

    study: Study
    settings: Settings
    predictions: Predictions
    models: Models | None  # None once saved or pickled; see `trained_models`
    scale: Scale
    in_boxes: BoxMatching
    closest: ClosestMatching | None  # before balancing; None in a run from format 1
    balanced: ClosestMatching | BoxMatching  # the second only in such a run
    steps: FrozenDict[str, Effect]  # "unmatched", "boxes", "matches" (with `closest`), "balanced"
    findings: tuple[Finding, ...]
    provenance: Provenance
    table: FrozenFrame = FrozenFrame()  # the user's whole table
    units: FrozenFrame = FrozenFrame()  # a line for each box, indexed by row

    def __post_init__(self) -> None:
        object.__setattr__(self, "study", self.study.described(self._outcome_levels()))
        study, boxes, units = self.study, self.boxes.found, self.units
        some = slice(0, None, 1 + len(units) // _BOXES_RECOUNTED)
        if not (
            np.array_equal(self.balanced.is_focal, self.in_boxes.is_focal)
            and self.has_matches == ("difference" in units) == ("matches" in self.steps)
            and study.estimand.name == self.settings.estimand
            and len(study) == len(self.predictions.f0) == len(self.weights)
            and 0 <= study.positions.min() <= study.positions.max() < len(self.table)
            and len(units) > 0
            and np.array_equal(units.index, boxes.rows)
            and np.array_equal(units["objective"], boxes.objective)
            and np.array_equal(
                units[["n_treated", "n_control"]][some].T, boxes.take(some).sums(study.t, ~study.t)
            )
            and [len(boxes.members(row)) for row in boxes.rows[some]]
            == (units["n_treated"] + units["n_control"])[some].tolist()
            and self._matches_agree(units[some])
        ):
            raise ValueError("its parts do not agree")

    def _outcome_levels(self) -> tuple[str, ...]:
        """Only the event is stored, so the other level is looked up in the table."""
        outcome = self.outcome
        if outcome.levels or not outcome.binary:
            return outcome.levels
        marks = outcome.follow_up.events if outcome.follow_up else outcome.values
        without = self.study.positions[marks == 0]
        others = find_levels(column_named(self.table, outcome.name).iloc[without]).values
        return str(others[0]) if others else "0", str(outcome.event)

    def _matches_agree(self, units: pd.DataFrame) -> bool:
        if not self.has_matches:
            return isinstance(self.balanced, BoxMatching)
        y = self.outcome.values
        matched = self.matching.matched_sums(y, units.index.to_numpy())
        return np.allclose(matched, units["matched_outcome"], atol=1e-9 * np.abs(y).max())

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"models": None}

    def relabelled(self, labels: Mapping[str, str], outcome_unit: str | None = None) -> "Fit":
        """The same numbers in other words, which are not checked. An empty unit is none."""
        unit = self.outcome.symbol if outcome_unit is None else outcome_unit
        roles = replace(self.study.roles, labels=labels, outcome_unit=unit)
        outcome = replace(self.outcome, symbol=roles.outcome_unit)
        study = replace(self.study, roles=roles, outcome=outcome)
        return same_numbers(self, replace(self, study=study))

    @property
    def outcome(self) -> Outcome:
        return self.study.outcome

    @property
    def boxes(self) -> BoxSet:
        """Of every focal unit that was not trimmed, whatever its status."""
        return self.in_boxes.boxes

    @property
    def focal(self) -> np.ndarray:
        """The rows that the average is over."""
        return self.boxes.found.rows

    @property
    def unmatched(self) -> np.ndarray:
        """The units without a box, the `undecided` included."""
        return self.boxes.rows[~self.boxes.has_box]

    @property
    def undecided(self) -> np.ndarray:
        """The units for which no box was found, and none was ruled out.

        A run from format 1 keeps the counts that it had, in which these are only unmatched.
        """
        return self.boxes.rows[self.boxes.undecided & self.has_matches]

    @property
    def trimmed(self) -> np.ndarray:
        wanted = np.flatnonzero(self.study.estimand.is_focal(self.study.t))
        return wanted[~np.isin(wanted, self.boxes.rows)]

    @property
    def wanted(self) -> int:
        return self.study.wanted

    @property
    def population(self) -> str:
        return self.study.estimand.population(len(self.focal), self.wanted)

    @property
    def has_matches(self) -> bool:
        """Whether each unit has matches, and a `difference` from them. Format 1 stored neither."""
        return self.closest is not None

    @property
    def matching(self) -> ClosestMatching | BoxMatching:
        """The headline's, as are `weights`, `effect` and `estimate`."""
        return self.balanced if self.settings.adjust else self.in_boxes

    @property
    def weights(self) -> np.ndarray:
        return self.matching.weights

    @property
    def step_weights(self) -> dict[str, np.ndarray]:
        """The rows' weights in each of `steps`."""
        matchings = {"boxes": self.in_boxes, "matches": self.closest, "balanced": self.balanced}
        weights = {step: each.weights for step, each in matchings.items() if each}
        return {"unmatched": self.study.sample_weights, **weights}

    @property
    def step_before_tilt(self) -> str:
        """The step that shows what matching alone achieved."""
        return "matches" if self.has_matches else "boxes"

    @property
    def effect(self) -> Effect:
        return self.steps["balanced" if self.settings.adjust else "boxes"]

    @property
    def estimate(self) -> Estimate:
        adjust = self.settings.adjust
        return weighted_estimate(self.matching, self.outcome, self.predictions, adjust)

    @property
    def residuals(self) -> np.ndarray:
        return self.predictions.residuals(self.study.t, self.outcome)

    @property
    @per_fit
    def amounts(self) -> Amounts:
        """For effects and other differences of outcomes. Of risks, in percentage points."""
        outcome, sd = self.outcome, self.outcome.values.std()
        error = self.effect.se if self.effect.se > 1e-9 * sd else sd / 100
        return Amounts.for_error(error, outcome.binary, outcome.symbol)

    @property
    def outcome_amounts(self) -> Amounts:
        """For mean and predicted outcomes. Risks are in percent."""
        return replace(self.amounts, symbol="%") if self.outcome.binary else self.amounts

    @property
    @per_fit
    def problem(self) -> Problem:
        index = self.boxes.index
        return study_problem(self.study, index, self.predictions, self.scale, self.settings)

    @property
    @per_fit
    def unit_ids(self) -> pd.Index:
        return self.table.index[self.study.positions]

    @property
    @per_fit
    def flow(self) -> tuple[RowCount, ...]:
        """From the rows "read", through each reason to leave some out, to those "analysed"."""
        study, rows = self.study, np.arange(len(self.study))
        trimmed, unmatched = np.isin(rows, self.trimmed), np.isin(rows, self.unmatched)
        undecided = np.isin(rows, self.undecided)
        dropped = [("trimmed", trimmed), ("unmatched", unmatched & ~undecided)]
        dropped.append(("undecided", undecided))
        stages = [
            *study.left_out,
            *(study.count(stage, mask) for stage, mask in dropped if mask.any()),
            study.count("analysed", ~trimmed & ~unmatched),
        ]
        totals = np.sum([[s.treated, s.control, s.neither] for s in stages], axis=0)
        return (RowCount("read", *totals.tolist()), *stages)

    def row_of(self, label: Hashable) -> int:
        try:
            row = self.unit_ids.get_loc(label)
        except (KeyError, TypeError, pd.errors.InvalidIndexError):
            row = None
        if isinstance(row, int | np.integer):
            return int(row)
        if isinstance(label, Hashable) and label in self.table.index:
            reasons = ", ".join(count.stage for count in self.study.left_out)
            raise InputError(f"Unit {label!r} was left out of the analysis ({reasons}).")
        example = self.unit_ids[:1].tolist()[0]
        raise InputError(f"There is no unit {label!r}. Units have IDs such as {example!r}.")
