"""Which covariates' gaps would bias the estimate.

Matching on "missing" leaves the rows without a confounder confounded. The rows that have it show
what ignoring it does, and that times the share of units without it is the bias to expect.
"""

from typing import NamedTuple

import numpy as np

from ahb.fit.confounding import Bias, Sample, omitted_bias, residuals, robust_error, sample_of
from ahb.models.basis import additive_basis
from ahb.study.study import Study

_BEYOND_CHANCE = 2.33  # a z that chance passes in 2% of studies
_FAR_BEYOND_CHANCE = 3.3
_MOST_PARTNERS = 6
_MATERIAL = 0.3  # standard errors: such a bias takes a 95% interval's coverage to 94%
_MOST_TESTED = 50


class Gaps(NamedTuple):
    biasing: list[str]  # the fewest covariates without whose gaps no material bias is left
    meaning_none: list[str]  # categories that would be among them, if a blank meant unknown


def judge_gaps(study: Study) -> Gaps:
    focal = study.estimand.is_focal(study.t)
    lacking = np.average(np.isnan(study.x[focal]), 0, study.sample_weights[focal])
    shares, gaps = dict(zip(study.names, lacking, strict=True)), Gaps([], [])
    if not lacking.any():
        return gaps
    sample, expected = sample_of(study), {}
    se = _standard_error(study, sample)
    for name in [name for name in sample.ranking if shares[name]][:_MOST_TESTED]:
        covariate, seen = study.covariate(name), ~np.isnan(study.values(name)[sample.rows])
        if not seen.any() or (bias := _bias_where_seen(study, sample, name, seen)) is None:
            continue
        size = bias.size * shares[name]
        # A category that is mostly blank, such as a second diagnosis, tends to mean "none". Most
        # of the study goes for it only if that would lower the expected squared error.
        mostly_blank = covariate.kind == "category" and seen.mean() < 0.5
        if not mostly_blank or size**2 + se**2 > se**2 / seen.mean():
            expected[name] = size
        elif abs(size) > _MATERIAL * se:
            gaps.meaning_none.append(name)
    while abs(total := sum(expected.values())) > _MATERIAL * se:
        gaps.biasing.append(max(expected, key=lambda name: expected[name] * total))
        del expected[gaps.biasing[-1]]
    return gaps


def _bias_where_seen(study: Study, sample: Sample, name: str, seen: np.ndarray) -> Bias | None:
    """From ignoring the covariate, alone or else with its interactions, if beyond chance."""
    values = study.values(name)[sample.rows][seen, None]
    alone, _ = additive_basis((study.covariate(name),), values, seen.sum())
    others = sample.others(name, seen)
    _, firsts = np.unique(sample.owners[sample.owners != name], return_index=True)
    partners = others[:, 1 + np.sort(firsts)[:_MOST_PARTNERS]]
    jointly = np.hstack([alone, alone[:, :1] * partners]) if alone.size else alone
    for block, least in ((alone, _BEYOND_CHANCE), (jointly, _FAR_BEYOND_CHANCE)):
        bias = omitted_bias(sample.t[seen], sample.y[seen], block, others, sample.clusters[seen])
        if bias and min(bias.z_outcome, bias.z_treatment) > least:
            return bias
    return None


def _standard_error(study: Study, sample: Sample) -> float:
    """Of a regression on all of the study's rows, in the outcome's standard deviations."""
    given = sample.others("", np.ones(len(sample.t), bool))
    t, y = residuals(np.column_stack([sample.t, sample.y]), given).T
    arms = max(t @ t, 1e-6)
    se = robust_error(t * (y - t * (t @ y) / arms) / arms, sample.clusters)
    whole, part = (1 / arm.sum() + 1 / (1 - arm).sum() for arm in (1.0 * study.t, sample.t))
    return float(se * np.sqrt(whole / part))
