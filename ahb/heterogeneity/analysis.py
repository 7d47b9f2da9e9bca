"""From a fit to the test, the modifiers, the segments and the targeting curve."""

from functools import partial

import numpy as np
from scipy.stats import norm
from threadpoolctl import threadpool_limits

from ahb.fit.fit import Fit
from ahb.heterogeneity.modifiers import find_modifiers, simes
from ahb.heterogeneity.ranking import rank_by_effect
from ahb.heterogeneity.records import HeterogeneityRecord
from ahb.heterogeneity.scores import Scores
from ahb.heterogeneity.segments import find_segments, segments_p_value
from ahb.heterogeneity.targeting import targeting
from ahb.progress import Progress, silent

STAGES = ("Testing each covariate", "Ranking by predicted effect", "Finding segments")
# Of the test's false alarms. The ranking finds what no covariate shows alone.
_SHARES_OF_COVARIATES_AND_RANKING = np.array([0.75, 0.25])


def find_heterogeneity(fit: Fit, progress: Progress = silent) -> HeterogeneityRecord:
    with threadpool_limits(1, "blas"):
        progress(STAGES[0], 0)
        scores = Scores.of(fit)
        modifiers = find_modifiers(fit, scores)
        progress(STAGES[1], 0)
        ranking = rank_by_effect(fit, scores, partial(progress, STAGES[1]))
        z = scores.take(ranking.rows).slopes(ranking.height[ranking.rows, None]).z[0]
        p_values = np.array([min(each["p_value"] for each in modifiers), norm.sf(z)])
        curves = targeting(fit, ranking)
        progress(STAGES[2], 0)
        segments = find_segments(fit, scores)
    progress(STAGES[2], 1)
    return HeterogeneityRecord(
        p_value=simes(p_values, _SHARES_OF_COVARIATES_AND_RANKING),
        modifiers=modifiers,
        segments=segments,
        segments_p_value=segments_p_value(segments),
        targeting=curves,
    )
