"""The methods of `Result` for effects that differ. See docs/targeting.md."""

from ahb.api.figures import Figure
from ahb.errors import require_name
from ahb.fit.fit import Fit
from ahb.heterogeneity.analysis import find_heterogeneity
from ahb.heterogeneity.records import Better, HeterogeneityRecord
from ahb.plots.heterogeneity import modifiers_plot, segments_plot, targeting_plot
from ahb.progress import Progress, progress_bar
from ahb.report.heterogeneity_card import Heterogeneity, shown_heterogeneity
from ahb.storage.annotations import Annotations


class ForWhom:
    fit: Fit
    annotations: Annotations

    def heterogeneity(
        self, *, better: Better | None = None, progress: Progress | bool = True
    ) -> Heterogeneity:
        """Whether effects differ (`p_value`), with its `modifiers`, `segments` and `targeting`.

        `better` says whether a "higher" or a "lower" outcome is the good one. The result
        remembers that, and what was found.
        """
        found = self._heterogeneity(better, progress)
        return shown_heterogeneity(self.fit, found, self.annotations.better)

    def plot_modifiers(self) -> Figure:
        """The effect along each of the covariates that modify it most."""
        return Figure(modifiers_plot(self.fit, self._heterogeneity()))

    def plot_segments(self) -> Figure:
        """Each segment's effect, in the half of the rows that did not choose it."""
        return Figure(segments_plot(self.fit, self._heterogeneity(), with_notes=True))

    def plot_targeting(self, *, better: Better | None = None) -> Figure:
        """The gain from treating the top share by predicted effect, against a random choice."""
        found = self._heterogeneity(better)
        return Figure(targeting_plot(self.fit, found, self.annotations.better))

    def _heterogeneity(
        self, better: Better | None = None, progress: Progress | bool = True
    ) -> HeterogeneityRecord:
        if better is not None:
            require_name(better, ("higher", "lower"), "`better`")
            self.annotations = self.annotations.changed(better=better)
        with progress_bar(progress) as listener:
            found = self.annotations.heterogeneity or find_heterogeneity(self.fit, listener)
        self.annotations = self.annotations.changed(heterogeneity=found)
        return found
