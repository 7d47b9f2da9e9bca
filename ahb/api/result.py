"""What `ahb.match` returns: a fit, under the user's own IDs."""

import os
from collections.abc import Hashable, Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd

from ahb.api.checks import Checks
from ahb.api.figures import Figures
from ahb.api.for_whom import ForWhom
from ahb.api.new_people import NewPeople
from ahb.api.outcomes import Outcomes
from ahb.api.sharing import Sharing
from ahb.diagnostics.balance import step_gaps
from ahb.effects.estimate import Effect
from ahb.effects.survival import Survival
from ahb.errors import InputError
from ahb.findings import Finding
from ahb.fit.fit import Fit
from ahb.fit.follow_up import follow_up_columns
from ahb.fit.relabelling import relabelled_fit, relabelling
from ahb.fit.survival import survival
from ahb.fit.unit import NO_MATCHES, boxes_served, own_columns, unit_match
from ahb.report.cards import with_card
from ahb.report.case import Case, unit_case
from ahb.report.result_cards import findings_card, mapping_card
from ahb.settings import Settings
from ahb.storage.annotations import Annotations
from ahb.storage.file import save_file
from ahb.wording.checks import worded_findings
from ahb.wording.rule import Box, unit_box
from ahb.wording.summary import summary


class Result(Checks, Figures, ForWhom, NewPeople, Outcomes, Sharing):
    """A match. A `unit` is an ID: a value of the table's index, or of the ID column."""

    def __init__(self, fit: Fit, annotations: Annotations | None = None) -> None:
        self.fit, self.annotations = fit, annotations or Annotations()

    def __repr__(self) -> str:
        return summary(self.fit)

    @property
    def effect(self) -> Effect:
        """The average effect: `estimate`, `se`, `low`, `high` and `estimand`."""
        return self.fit.effect

    @property
    def steps(self) -> pd.DataFrame:
        """The average unmatched, in boxes, against the closest matches, and balanced.

        `worst_smd` is the largest gap that each step leaves on a covariate.
        """
        steps = {step: asdict(effect) for step, effect in self.fit.steps.items()}
        table = pd.DataFrame.from_dict(steps, orient="index").dropna(axis="columns", how="all")
        return table.assign(worst_smd=step_gaps(self.fit).max())

    def survival(self) -> Survival:
        """For a time to an event: `curves`, `rmst` and `hazard_ratio`, up to the horizon."""
        return survival(self.fit)

    @property
    def units(self) -> pd.DataFrame:
        """One row per matched focal unit, in the table's order."""
        positions = self.fit.study.positions[self.fit.focal]
        units = self.fit.units.assign(**own_columns(self.fit, self.fit.focal))
        return units.set_axis(self.fit.table.index[positions]).iloc[np.argsort(positions)]

    @property
    def weights(self) -> pd.Series:
        """The weights behind `effect`, for every row of the table; 0 for a row left out."""
        return self._by_id(self.fit.weights, 0.0).rename("weight")

    @property
    def predictions(self) -> pd.DataFrame:
        """`f0`, `f1` and the propensity's `logit` for every row; NaN for a row left out."""
        columns = asdict(self.fit.predictions)
        return pd.DataFrame({name: self._by_id(v, np.nan) for name, v in columns.items()})

    @property
    def flow(self) -> pd.DataFrame:
        """Rows by arm: read, left out for each reason, and analysed."""
        return pd.DataFrame(map(asdict, self.fit.flow)).set_index("stage").drop(columns="selective")

    @property
    def settings(self) -> Settings:
        return self.fit.settings

    @property
    def labels(self) -> dict[str, str]:
        """The labels of the columns, and under keys such as "treat=1" those of the levels."""
        labels = {key: label for key, label in self.fit.study.roles.labels.items() if label}
        return with_card(labels, mapping_card("Labels", ("Column or level", "Label"), labels))

    def relabel(
        self, labels: Mapping[str, str] | None = None, *, outcome_unit: str | None = None
    ) -> None:
        """Change some labels, or the outcome's unit, without matching again. `save` keeps them.

        The keys are those of `ahb.match`. An empty text removes a label, or the unit.
        """
        unit = self.fit.study.roles.outcome_unit if outcome_unit is None else outcome_unit
        words = relabelling(self.fit, {} if labels is None else labels, unit)
        self.fit = relabelled_fit(self.fit, words)

    @property
    def warnings(self) -> tuple[str, ...]:
        findings = self.findings
        return with_card(tuple(finding.text for finding in findings), findings_card(findings))

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The warnings, each with its `code` and `level`."""
        findings = worded_findings(self.fit)
        return with_card(findings, findings_card(findings))

    def matches(self, unit: Hashable) -> pd.DataFrame:
        """The units that this one is compared with, heaviest first: `weight` and `distance`.

        The weights add up to 1. The distance is a weighted mean gap in standard deviations. For a
        time to an event there are also `time`, `status`, and `counts_as`, the value in the mean.
        """
        if not self.fit.has_matches:
            raise InputError(NO_MATCHES)
        found = unit_match(self.fit, self.fit.row_of(unit))
        columns = {"weight": found.weights, "distance": found.distances}
        columns |= follow_up_columns(self.fit, found.matches)
        return pd.DataFrame(columns, self.fit.unit_ids[found.matches])

    def case(self, unit: Hashable) -> Case:
        """The unit above its matches, and the subtraction, to print or to show in a notebook."""
        return unit_case(self.fit, self.fit.row_of(unit))

    def box(self, unit: Hashable) -> Box:
        """The unit's box. It prints as a rule, and `box[name]` is the condition on a covariate."""
        return unit_box(self.fit, self.fit.row_of(unit))

    def group(self, unit: Hashable) -> pd.DataFrame:
        """The analysed rows of the table that lie in the unit's box."""
        members = unit_match(self.fit, self.fit.row_of(unit)).members
        return self.fit.table.iloc[np.sort(self.fit.study.positions[members])]

    def unit(self, unit: Hashable) -> pd.Series:
        """A line of `units`, also for a unit outside the focal arm."""
        row = self.fit.row_of(unit)
        line = {**unit_match(self.fit, row).effect, **own_columns(self.fit, row)}
        return pd.Series(line, name=unit, dtype=object)

    def serves(self, unit: Hashable) -> pd.DataFrame:
        """The units of the other arm whose boxes hold this one, and its `weight` in each.

        The weights add up to its weight as a match in the step "boxes". `match_weight` is its
        weight in the headline: 0 where it is not among the unit's matches. With sampling weights,
        each line counts by its `sample_weight`, over the mean one of `units`.
        """
        served = boxes_served(self.fit, self.fit.row_of(unit))
        return served.set_axis(self.fit.unit_ids[served.index]).copy()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the result, with the whole table, as an `.ahb` file."""
        save_file(path, self.fit, self.annotations)

    def _by_id(self, values: np.ndarray, left_out: float) -> pd.Series:
        whole = np.full(len(self.fit.table), left_out)
        whole[self.fit.study.positions] = values
        return pd.Series(whole, index=self.fit.table.index)
