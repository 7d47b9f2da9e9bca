"""The methods of `Result` for effects that differ. See docs/targeting.md."""

from ahb.errors import require_name
from ahb.fit.fit import Fit
from ahb.heterogeneity.analysis import find_heterogeneity
from ahb.heterogeneity.records import Better
from ahb.progress import Progress, silent
from ahb.report.heterogeneity_card import Heterogeneity, shown_heterogeneity
from ahb.storage.annotations import Annotations


class ForWhom:
    fit: Fit
    annotations: Annotations

    def heterogeneity(
        self, *, better: Better | None = None, progress: Progress = silent
    ) -> Heterogeneity:
        """Whether effects differ (`p_value`), with its `modifiers`, `segments` and `targeting`.

        `better` says whether a "higher" or a "lower" outcome is the good one. The result
        remembers that, and what was found.
        """
        if better is not None:
            require_name(better, ("higher", "lower"), "`better`")
            self.annotations = self.annotations.changed(better=better)
        found = self.annotations.heterogeneity or find_heterogeneity(self.fit, progress)
        self.annotations = self.annotations.changed(heterogeneity=found)
        return shown_heterogeneity(self.fit, found, self.annotations.better)
