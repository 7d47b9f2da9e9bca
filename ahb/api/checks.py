"""The methods of `Result` that question the estimate. See docs/diagnostics.md."""

import warnings
from collections.abc import Hashable, Iterable, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ahb.baselines.compare import PARTLY_WEIGHTED, compare
from ahb.baselines.methods import is_partly_weighted, run_baseline
from ahb.baselines.one_unit import UnitComparison, compare_unit
from ahb.diagnostics.balance import balance
from ahb.diagnostics.forest import forest, forest_columns, latest_columns
from ahb.diagnostics.models import constraints, model_fit
from ahb.diagnostics.overlap import heaviest, overlap, poorly_matched
from ahb.diagnostics.placebo import placebo
from ahb.diagnostics.results import BiasBound, Placebo, Sensitivity, Stability, Subgroup, Verdict
from ahb.diagnostics.sensitivity import bias_bound
from ahb.diagnostics.stability import stability
from ahb.diagnostics.subgroups import subgroup, subgroups
from ahb.diagnostics.verdict import listed, remembered_sensitivity
from ahb.errors import InputError, MatchWarning
from ahb.fit.fit import Fit
from ahb.progress import Progress, progress_bar
from ahb.report import check_cards as cards
from ahb.report.cards import with_card
from ahb.storage.annotations import Annotations
from ahb.wording.checks import worded, worded_placebo, worded_stability, worded_verdict
from ahb.wording.text import finding_text


class Checks:
    """Diagnostics, subgroups and comparisons. Sentences use labels, and all else raw names."""

    fit: Fit
    annotations: Annotations

    def verdict(
        self,
        *,
        placebo: Placebo | Sequence[Placebo] | None = None,
        sensitivity: Sensitivity | None = None,
        stability: Stability | None = None,
    ) -> Verdict:
        """Findings in words, worst first, as in the dashboard and the report.

        It counts every placebo and the latest stability check, and any result that is passed.
        """
        kept = self.annotations.with_placebos(*listed(placebo))
        found = worded_verdict(self.fit, kept.placebos, stability or kept.stability, sensitivity)
        return with_card(found, cards.verdict_card(found))

    def balance(self) -> pd.DataFrame:
        """SMD, variance ratio and KS of each covariate and score, unmatched and at each step."""
        return balance(self.fit)

    def overlap(self) -> pd.DataFrame:
        """By arm: rows used, effective sample size, and the range of the propensity."""
        return overlap(self.fit)

    def heaviest(self, count: int = 10) -> pd.DataFrame:
        """The matches that carry the most weight."""
        return heaviest(self.fit, count).drop(columns="row")

    def poorly_matched(self) -> pd.DataFrame:
        """Units outside the overlap or unlike their matches, worst first."""
        return poorly_matched(self.fit).drop(columns="row")

    def model_fit(self) -> pd.DataFrame:
        """By arm: how well the outcome model predicts rows that it did not see."""
        return model_fit(self.fit)

    def constraints(self) -> pd.DataFrame:
        """By covariate: the share of rows that the boxes shut out on it."""
        return constraints(self.fit)

    def placebo(self, outcome: str, *, progress: Progress | bool = True, **options: Any) -> Placebo:
        """Match again on a pre-treatment outcome. Options: also_drop, event, model."""
        with progress_bar(progress) as listener:
            found = placebo(self.fit, outcome, progress=listener, **options)
        self.annotations = self.annotations.with_placebos(found)
        return self._shown_placebo(found)

    @property
    def placebos(self) -> dict[str, Placebo]:
        """Every placebo that was run, by its column."""
        placebos = deepcopy(self.annotations.placebos)
        found = {each["outcome"]: self._shown_placebo(each) for each in placebos}
        return with_card(found, cards.placebos_card(found.values()))

    def sensitivity(self) -> Sensitivity:
        """How strong a hidden confounder must be to erase the effect."""
        found = worded(self.fit, deepcopy(remembered_sensitivity(self.fit)))
        return with_card(found, cards.sensitivity_card(self.fit, found))

    def bias_bound(self, outcome_share: float, treatment_share: float) -> BiasBound:
        """The most that a hidden confounder of the given strength can move the estimate."""
        found = bias_bound(self.fit, outcome_share, treatment_share)
        return with_card(found, cards.bound_card(self.fit, found))

    def stability(self, *, progress: Progress | bool = True, **options: Any) -> Stability:
        """Reruns' estimates. Options: seeds, relative_gammas, model, training."""
        with progress_bar(progress) as listener:
            found = self._remember("stability", stability(self.fit, progress=listener, **options))
        found = worded_stability(self.fit, found)
        return with_card(found, cards.stability_card(self.fit, found))

    def subgroups(self, by: str, bands: int = 4, cuts: object = None) -> pd.DataFrame:
        """The effect in each level or band of any column, and the `p_value` of their difference.

        A number or a date is split at `cuts`, such as [35, 50], or else at its quantiles.
        """
        return self._worded_groups(subgroups(self.fit, by, bands, cuts))

    def forest(self, columns: object = None) -> pd.DataFrame:
        """The subgroups of several columns, with a test of the difference for each column.

        The latest choice goes into the saved file and the report. Looking at many columns finds
        some differences by chance: `p_adjusted` allows for those in this call, and for no others.

        Args:
            columns: Names, or a mapping of each to its cut points, its number of bands or None, as
                in {"age": [35, 50], "income": 4, "married": None}. By default, the latest choice.
                An empty list takes the forest out of the report.
        """
        if columns is None:
            chosen = latest_columns(self.fit, self.annotations.forest)
            return self._worded_groups(forest(self.fit, chosen))
        chosen = forest_columns(self.fit, columns)
        table = self._worded_groups(forest(self.fit, chosen))
        self._remember("forest", chosen)
        return table

    def subgroup(
        self, units: Iterable[Any], *, chosen_on: str | Iterable[str] | None = None
    ) -> Subgroup:
        """The effect among `units`: IDs, or a true/false value per row.

        `chosen_on` names every column that the choice looked at. Without it, or if the choice
        was made on the outcome or on estimated effects, there are only counts and a `reason`.
        """
        found = worded(self.fit, subgroup(self.fit, _rows(self.fit, units), chosen_on))
        return with_card(found, cards.subgroup_card(self.fit, found))

    def compare(
        self, methods: Iterable[str] | None = None, *, progress: Progress | bool = True
    ) -> pd.DataFrame:
        """AHB beside other methods: estimate, interval, units kept and worst SMD."""
        with progress_bar(progress) as listener:
            records = self._remember("comparison", compare(self.fit, methods, progress=listener))
        return pd.DataFrame(records).set_index("method")

    def baseline_units(self, method: str) -> pd.DataFrame:
        """Another method's unit `effect` and `weight`, for each analysed row of the table."""
        baseline = run_baseline(self.fit, method)
        if is_partly_weighted(self.fit, method):
            warnings.warn(PARTLY_WEIGHTED, MatchWarning, stacklevel=2)
        columns = {"effect": baseline.unit_effects, "weight": baseline.weights}
        return pd.DataFrame(columns, self.fit.unit_ids).iloc[np.argsort(self.fit.study.positions)]

    def compare_unit(self, unit: Hashable, count: int = 3) -> UnitComparison:
        """The unit's AHB, prognostic and propensity matches, with differing values marked."""
        return cards.shown_comparison(
            self.fit, compare_unit(self.fit, self.fit.row_of(unit), count)
        )

    def _worded_groups(self, table: pd.DataFrame) -> pd.DataFrame:
        for part in ("reason", "note"):
            table[part] = table[part].map(partial(finding_text, self.fit), na_action="ignore")
        return table

    def _shown_placebo(self, stored: Placebo) -> Placebo:
        found = worded_placebo(self.fit, stored)
        return with_card(found, cards.placebo_card(self.fit, found))

    def _remember(self, key: str, result: Any) -> Any:
        """The latest result goes into the saved file and the report."""
        self.annotations = self.annotations.changed(**{key: result})
        return result


def _rows(fit: Fit, units: Iterable[Any]) -> np.ndarray:
    """The study's rows among the IDs or in the mask. Rows left out of it are passed over."""
    if isinstance(units, str | pd.DataFrame) or not isinstance(units, Iterable):
        raise InputError('units must be a list of IDs, or a mask such as df["age"] > 30.')
    index = fit.table.index
    given = units if isinstance(units, pd.Series) else pd.Series(list(units))
    if not pd.api.types.is_bool_dtype(given):
        ids = pd.Index(given.tolist())
    elif isinstance(units, pd.Series):
        _require_same_ids(fit, units)
        ids = units.index[units.fillna(False).to_numpy(bool)]
    elif len(given) == len(index):
        ids = index[given.fillna(False).to_numpy(bool)]
    else:
        raise InputError(
            f"The mask has {len(given):,} values, and the table has {len(index):,} rows. "
            "Give one per row, or a list of IDs."
        )
    if len(unknown := ids[~ids.isin(index)]):
        fit.row_of(unknown.tolist()[0])
    return np.flatnonzero(fit.unit_ids.isin(ids))


def _require_same_ids(fit: Fit, mask: pd.Series) -> None:
    """Under an ID column the table's first index is gone, so nothing can line the mask up."""
    id_column = fit.study.roles.id_column
    if id_column is not None and mask.index.name != id_column:
        raise InputError(
            f'Units are indexed by "{id_column}", and the mask is not. Give the IDs themselves, '
            f'as in df.loc[mask, "{id_column}"].'
        )
