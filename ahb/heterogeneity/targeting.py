"""What is gained by treating the top of a ranking, against treating as many at random.

The curve is the targeting operator characteristic of Yadlowsky and others (2025). It is graded by
the headline's doubly robust terms, with each row, unit or match, at its own place in the ranking.
"""

import numpy as np
from scipy.stats import t as student

from ahb.diagnostics.subgroups import FEWEST_EFFECTIVE_UNITS, FEWEST_UNITS
from ahb.effects.variance import Influence, Interval, interval
from ahb.fit.fit import Fit
from ahb.heterogeneity.ranking import Ranking
from ahb.heterogeneity.records import Targeting, TargetingPoint
from ahb.matching.matching import effective_size
from ahb.study.clusters import FEWEST_PER_ARM, count_clusters

SHARES = tuple(step / 20 for step in range(2, 19))  # at 100% nothing can be gained


def targeting(fit: Fit, ranking: Ranking) -> Targeting | None:
    if (area := _advantage(fit, ranking.rows * ranking.height, ranking.rows)) is None:
        return None
    value, found = area
    p_value = (
        student.sf(value / found.se, found.degrees_of_freedom) if found.se > _rounding(fit) else 0.5
    )
    return Targeting(
        units=int(ranking.rows[fit.focal].sum()),
        p_value=float(p_value),
        higher=_curve(fit, ranking, 1),
        lower=_curve(fit, ranking.reversed(), -1),
    )


def _curve(fit: Fit, ranking: Ranking, sign: int) -> list[TargetingPoint]:
    """It leaves out the shares at which either part is too small for an interval."""
    points, weights = [], fit.matching.focal_weights * ranking.rows
    for share in SHARES:
        top = ranking.rows * ranking.in_top(share)
        if advantage := _advantage(fit, top, ranking.rows):
            # The top's lead over everyone is its lead over the rest, times the rest's share.
            (value, found), factor = advantage, sign * (1 - np.average(top, weights=weights))
            low, high = sorted((float(factor * found.low), float(factor * found.high)))
            units, gain = round(float(top[fit.focal].sum())), float(factor * value)
            points.append(TargetingPoint(share=share, units=units, gain=gain, low=low, high=high))
    return points


def _advantage(fit: Fit, top: np.ndarray, graded: np.ndarray) -> tuple[float, Interval] | None:
    """The effect with each row weighted by `top`, less that with the rest of its weight."""
    parts = _effect(fit, top), _effect(fit, graded - top)
    if parts[0] is None or parts[1] is None:
        return None
    (first, ours), (second, theirs) = parts[0], parts[1]
    sources = [
        Influence(
            a.values - b.values, np.abs(a.weights - b.weights), a.clusters, 2 * a.means_fitted
        )
        for a, b in zip(ours, theirs, strict=True)
    ]
    return first - second, interval(first - second, sources[0].beside(sources[1]))


def _effect(fit: Fit, part: np.ndarray) -> tuple[float, tuple[Influence, Influence]] | None:
    """With its errors from the units and from the matches. None for too few of either."""
    t, clusters, matching = fit.study.t, fit.study.clusters, fit.balanced
    units, signed = matching.focal_weights * part, np.where(t, fit.residuals, -fit.residuals)
    if part[fit.focal].sum() < FEWEST_UNITS or _too_few(units, clusters):
        return None
    own = fit.predictions.f1 - fit.predictions.f0 + signed
    value, errors = np.average(own, weights=units), []
    for arm in np.unique(t[units > 0]):
        uses = matching.match_weights * part * (t != arm)
        if _too_few(uses, clusters):
            return None
        uses *= units[t == arm].sum() / units.sum() / uses.sum()
        value += uses @ signed
        errors.append(Influence.of_weighted_mean(signed, uses, clusters))
    return float(value), (Influence.of_mean(own, units, clusters), sum(errors[1:], errors[0]))


def _too_few(weights: np.ndarray, clusters: np.ndarray | None) -> bool:
    in_one = (
        clusters is not None
        and count_clusters(clusters[weights > 1e-6 * weights.max()]) < FEWEST_PER_ARM
    )
    return in_one or effective_size(weights) < FEWEST_EFFECTIVE_UNITS


def _rounding(fit: Fit) -> float:
    return 1e-9 * float(fit.outcome.values.std())
