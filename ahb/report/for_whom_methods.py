"""The methods of the search for differing effects, and of the forest plot."""

from collections.abc import Iterator

from ahb.fit.fit import Fit
from ahb.heterogeneity.records import HeterogeneityRecord
from ahb.models.folds import FOLDS
from ahb.storage.annotations import Annotations
from ahb.tables.reading.notes import counted


def for_whom_methods(fit: Fit, annotations: Annotations) -> Iterator[str]:
    """They name no column, since the reader of a link may not see each."""
    if annotations.heterogeneity:
        yield from _search(annotations.heterogeneity)
    if count := len(annotations.forest):
        shared = "matches" + " and clusters" * (fit.study.clusters is not None)
        yield (
            f"The analyst chose {counted(count, 'column')} for subgroups. Each was tested for "
            "equal effects by Wald's test, with a covariance from the estimates' influence values "
            f"that allows for shared {shared}, and an approximate Hotelling distribution (Tipton "
            "and Pustejovsky, 2015)."
        )
    if count > 1:
        yield "Bonferroni's rule allowed for the number of columns."


def _search(found: HeterogeneityRecord) -> Iterator[str]:
    yield (
        "Whether effects differ was tested on Robinson's (1988) scores. Each covariate's trend, "
        "bend, steps or levels were tested together, and Benjamini and Hochberg's method allowed "
        "for the number of covariates. Simes's method joined those tests with one of a ranking by "
        f"predicted effect. That ranking was an R-learner's (Nie and Wager, 2021), in {FOLDS} "
        "folds, of which each was ranked from the earlier ones alone."
    )
    if found["segments"]:
        test = ", and compared by Cochran's Q" * (found["segments_p_value"] is not None)
        yield (
            "Segments of up to two conditions were chosen on a random half of the rows. They were "
            f"estimated on the other half, with matches from the same half and segment{test}."
        )
    if found["targeting"]:
        yield (
            "The targeting curve is the targeting operator characteristic (Yadlowsky et al., "
            "2025) of that ranking, graded by the headline's doubly robust terms, with a "
            "pointwise 95% band."
        )
