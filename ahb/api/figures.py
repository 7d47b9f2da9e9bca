"""The methods of `Result` that draw it: the dashboard's figures, for a notebook."""

from collections.abc import Hashable
from typing import Any

import plotly.graph_objects as go

from ahb.baselines.compare import compare
from ahb.baselines.experiment import experimental_effect
from ahb.diagnostics.balance import balance
from ahb.diagnostics.curves import survival_curves
from ahb.diagnostics.forest import forest, forest_columns, latest_columns
from ahb.diagnostics.subgroups import subgroups
from ahb.diagnostics.verdict import remembered_sensitivity
from ahb.errors import InputError, require_name
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch, unit_match
from ahb.plots.balance import distribution_plot, love_plot
from ahb.plots.bins import bins
from ahb.plots.box_map import box_map
from ahb.plots.dimensions import dimensions
from ahb.plots.forests import comparison_plot, forest_plot, stability_plot, subgroup_plot
from ahb.plots.models import constraints_plot, model_fit_plot, overlap_plot
from ahb.plots.outcomes import outcomes_plot
from ahb.plots.sensitivity import sensitivity_plot
from ahb.plots.survival import survival_plot
from ahb.plots.theme import CONFIG
from ahb.plots.unit_effects import unit_effects
from ahb.storage.annotations import Annotations
from ahb.wording.outcomes import outcome_lines


class Figure(go.Figure):
    """A Plotly figure with AHB's toolbar. Plotly's own offers to upload the data."""

    def show(self, *arguments: Any, **options: Any) -> Any:
        return super().show(*arguments, **_with_toolbar(options))

    def to_html(self, *arguments: Any, **options: Any) -> Any:
        return super().to_html(*arguments, **_with_toolbar(options))

    def write_html(self, *arguments: Any, **options: Any) -> Any:
        return super().write_html(*arguments, **_with_toolbar(options))

    def _repr_mimebundle_(self, *arguments: Any, **options: Any) -> Any:
        return super()._repr_mimebundle_(*arguments, **_with_toolbar(options))

    def _ipython_display_(self) -> None:
        self.show()


def _with_toolbar(options: dict[str, Any]) -> dict[str, Any]:
    return options | {"config": CONFIG | (options.get("config") or {})}


class Figures:
    fit: Fit
    annotations: Annotations

    def plot_box_map(
        self, unit: Hashable | None = None, x: str | None = None, y: str | None = None
    ) -> Figure:
        """All units on two covariates, with one unit's box and group."""
        return Figure(box_map(self.fit, self._covariate(x), self._covariate(y), self._match(unit)))

    def plot_box(self, unit: Hashable) -> Figure:
        """One unit's box on each covariate, against all units."""
        return Figure(dimensions(self.fit, unit_match(self.fit, self.fit.row_of(unit))))

    def plot_bins(self, covariate: str | None = None, unit: Hashable | None = None) -> Figure:
        """Outcomes along one covariate, and how wide the boxes are there."""
        return Figure(bins(self.fit, self._covariate(covariate), self._match(unit)))

    def plot_effects(self, unit: Hashable | None = None) -> Figure:
        """The distribution of unit effects."""
        return Figure(unit_effects(self.fit, self._match(unit)))

    def plot_outcomes(self) -> Figure:
        """The headline and every `effect_on`, in standard deviations and in their own units."""
        return Figure(outcomes_plot(outcome_lines(self.fit, self.annotations.outcomes)))

    def plot_survival(self, unmatched: bool = False) -> Figure:
        """Kaplan-Meier curves with bands and numbers at risk. `unmatched` adds those arms too."""
        return Figure(survival_plot(self.fit, survival_curves(self.fit, unmatched)))

    def plot_balance(self, statistic: str = "smd", all_terms: bool = False) -> Figure:
        """The Love plot of "smd", "variance_ratio" or "ks", for the most telling terms or all."""
        table = balance(self.fit)
        return Figure(love_plot(table, statistic, len(table) if all_terms else None, self.fit))

    def plot_distribution(self, covariate: str) -> Figure:
        """One covariate or score in both arms, before and after matching."""
        return Figure(distribution_plot(self.fit, covariate))

    def plot_overlap(self) -> Figure:
        """The chance of treatment in both arms, before and after matching."""
        return Figure(overlap_plot(self.fit))

    def plot_sensitivity(self) -> Figure:
        """The strengths at which a hidden confounder erases the effect."""
        return Figure(sensitivity_plot(remembered_sensitivity(self.fit), self.fit))

    def plot_model_fit(self) -> Figure:
        """Outcomes against their predictions."""
        return Figure(model_fit_plot(self.fit))

    def plot_constraints(self) -> Figure:
        """How much the boxes shut out on each covariate."""
        return Figure(constraints_plot(self.fit))

    def plot_subgroups(self, by: str, bands: int = 4, cuts: object = None) -> Figure:
        """The effect in each level or band of a column."""
        return Figure(subgroup_plot(self.fit, subgroups(self.fit, by, bands, cuts)))

    def plot_forest(self, columns: object = None) -> Figure:
        """The latest `forest()`, or these columns, which do not go into the report."""
        asked = self.annotations.forest if columns is None else forest_columns(self.fit, columns)
        return Figure(forest_plot(self.fit, forest(self.fit, latest_columns(self.fit, asked))))

    def plot_comparison(self, benchmark: float | None = None) -> Figure:
        """The latest `compare()`, or a new one. `benchmark` marks an experiment's answer.

        The Lalonde examples bring their own.
        """
        if benchmark is None:
            benchmark = experimental_effect(self.fit)
        comparison = self.annotations.comparison or compare(self.fit)
        self.annotations = self.annotations.changed(comparison=comparison)
        return Figure(comparison_plot(self.fit, comparison, benchmark))

    def plot_stability(self) -> Figure:
        """The latest `stability()`."""
        if not self.annotations.stability:
            raise InputError("There are no reruns to plot. Call stability() first.")
        return Figure(stability_plot(self.fit, self.annotations.stability))

    def _match(self, unit: Hashable | None) -> UnitMatch | None:
        return None if unit is None else unit_match(self.fit, self.fit.row_of(unit))

    def _covariate(self, name: str | None) -> str | None:
        if name is None:
            return None
        require_name(str(name), self.fit.study.roles.covariates, "covariate")
        return str(name)
