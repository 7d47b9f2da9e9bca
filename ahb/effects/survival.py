"""Survival curves, the restricted mean and the hazard ratio, under match and censoring weights.

statsmodels fits the curves and the ratio. Its errors would take the weights for counts, so they
come from each row's influence instead, as R's `survival` has them with `robust=TRUE`.
"""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from ahb.amounts import number_text
from ahb.effects.censoring import Episodes, episodes
from ahb.effects.risks import Risk, risk_interval
from ahb.effects.variance import Influence, critical_value, interval
from ahb.errors import InputError
from ahb.frozen import FrozenFrame
from ahb.matching.matching import effective_size
from ahb.shown import Shown
from ahb.study.estimand import ARM_NOUNS
from ahb.study.follow_up import FollowUp
from ahb.study.outcome import Outcome

ARMS = {True: "treated", False: "control"}
MOST_TIMES = 500  # listed for one curve
_LARGEST_LOG_SE = 10  # such an interval says nothing, and its ends are still finite
_NEGLIGIBLE = 1e-8  # of the mean weight: such a row would be lost in the rounding of a risk set


@dataclass(frozen=True, repr=False)
class RestrictedMean(Shown):
    """The mean time without the event up to the horizon: treated less control, and each."""

    estimate: float
    se: float
    low: float
    high: float
    treated: float
    control: float


@dataclass(frozen=True, repr=False)
class HazardRatio(Shown):
    """Treated over control, up to the horizon. All is NaN if an arm has no event."""

    estimate: float
    log_se: float  # the robust standard error of its logarithm
    low: float
    high: float


@dataclass(frozen=True, eq=False, repr=False)
class Survival(Shown):
    """`curves` has a line for each `arm` and `time`: `survival`, its `se`, the band from `low` to
    `high`, the rows `at_risk`, and their total weight as `weighted_at_risk`."""

    horizon: float
    rmst: RestrictedMean
    hazard_ratio: HazardRatio
    curves: FrozenFrame = FrozenFrame()
    time_unit: str | None = None


class _Curve(NamedTuple):
    """One arm's Kaplan-Meier estimate, at the times of its events."""

    spans: Episodes
    weights: np.ndarray  # of the rows; 0 outside the arm
    times: np.ndarray
    survival: np.ndarray
    at_risk: np.ndarray
    events: np.ndarray

    @property
    def log_slopes(self) -> np.ndarray:
        """How far the log of the survival moves with one more event at each time."""
        left = self.at_risk - self.events
        return np.divide(-1, left, np.zeros(len(left)), where=left > 1e-9 * self.at_risk)


def estimate_survival(t: np.ndarray, weights: np.ndarray, outcome: Outcome) -> Survival:
    """`weights` are the rows': a matching's, or the sampling weights for the unmatched arms."""
    follow_up = outcome.follow_up
    if follow_up is None:
        raise InputError(
            f'"{outcome.name}" is not a time to an event. Match with `duration` and `horizon`.'
        )
    curves = {arm: _kaplan_meier(outcome, t == arm, weights) for arm in ARMS}
    for arm, curve in curves.items():
        last = curve.spans.stop.max()
        if last < follow_up.horizon and curve.survival[-1:].min(initial=1) > 1e-9:
            raise InputError(
                f"The matched {ARM_NOUNS[arm]} were followed only up to {number_text(last)}, so "
                "their curve does not reach the `horizon`. Choose an earlier one."
            )
    frames = [_listed(c, follow_up, outcome).assign(arm=ARMS[arm]) for arm, c in curves.items()]
    frame = pd.concat(frames, ignore_index=True)
    return Survival(
        follow_up.horizon,
        _restricted_mean(curves[True], curves[False], follow_up.horizon, outcome),
        _hazard_ratio(curves[True], curves[False], outcome),
        frame[["arm", *frame.columns[:-1]]],
    )


def weighted_episodes(outcome: Outcome, arm: np.ndarray, weights: np.ndarray) -> Episodes:
    """Of an arm's rows that have a weight, which multiplies that for censoring."""
    assert outcome.follow_up
    spans = episodes(outcome.follow_up, outcome.sample_weights, arm)
    spans = spans.take(curve_weights(arm, weights)[spans.row] > 0)
    return spans._replace(weight=spans.weight * weights[spans.row])


def curve_weights(arm: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """0 for the rows that are not in an arm's curve."""
    return weights * (arm & (weights > _NEGLIGIBLE * weights[arm].mean()))


def numbers_at_risk(follow_up: FollowUp, weights: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The total weight of the rows that are still followed, and without the event, at each time."""
    return _at_or_after(follow_up.durations, weights, times)


def _at_or_after(values: np.ndarray, weights: np.ndarray, times: np.ndarray) -> np.ndarray:
    """`times` rise."""
    reached = np.bincount(np.searchsorted(times, values, "right"), weights, len(times) + 1)
    return np.cumsum(reached[::-1])[::-1][1:]


def _kaplan_meier(outcome: Outcome, arm: np.ndarray, weights: np.ndarray) -> _Curve:
    from statsmodels.duration.survfunc import SurvfuncRight  # few runs need it

    spans, own = weighted_episodes(outcome, arm, weights), curve_weights(arm, weights)
    with np.errstate(all="ignore"):  # its own standard error, where the curve reaches 0
        found = SurvfuncRight(spans.stop, spans.event, entry=spans.start, freq_weights=spans.weight)
    return _Curve(spans, own, found.surv_times, found.surv_prob, found.n_risk, found.n_events)


def _scores(
    spans: Episodes, times: np.ndarray, hazards: np.ndarray, slopes: np.ndarray, rows: int
) -> np.ndarray:
    """Each row's weighted sum, over `times`, of the slope times its event less its hazard."""
    first, last, observed, expected = _score_parts(spans, times, hazards, slopes)
    return np.bincount(
        spans.row, spans.weight * (observed - expected[last] + expected[first]), rows
    )


def _score_parts(
    spans: Episodes, times: np.ndarray, hazards: np.ndarray, slopes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """How many times precede each span's two ends, its event's slope, and the running hazard."""
    first, last = (np.searchsorted(times, ends, "right") for ends in (spans.start, spans.stop))
    is_event = spans.event & (np.append(np.nan, times)[last] == spans.stop)
    observed = np.where(is_event, np.append(0, slopes)[last], 0)
    return first, last, observed, np.append(0, np.cumsum(slopes * hazards))


def _score_variances(
    curve: _Curve, hazards: np.ndarray, slopes: np.ndarray, passed: np.ndarray, outcome: Outcome
) -> np.ndarray:
    """Of the `_scores` over the first so many of the curve's times, for each count in `passed`.

    A score is a settled part, less the weight at risk times the running hazard. Those two change
    only where a span begins or ends, so each span is visited twice and not at every time.
    """
    spans = curve.spans
    first, last, observed, expected = _score_parts(spans, curve.times, hazards, slopes)
    rows = np.tile(spans.row if outcome.clusters is None else outcome.clusters[spans.row], 2)
    settling = np.tile(spans.weight, 2) * np.append(expected[first], observed - expected[last])
    entering = np.append(spans.weight, -spans.weight)
    # Small whole numbers sort in one pass.
    places = passed.searchsorted(np.arange(len(expected))).astype(np.int16)[np.append(first, last)]
    ends = np.bincount(places, minlength=len(passed)).cumsum()
    changes = np.split(np.argsort(places, kind="stable"), ends)
    (settled, at_risk), variances = np.zeros((2, rows.max() + 1)), np.zeros(len(passed))
    for place, count in enumerate(passed):
        np.add.at(settled, own := rows[changes[place]], settling[changes[place]])
        np.add.at(at_risk, own, entering[changes[place]])
        variances[place] = np.square(settled - expected[count] * at_risk).sum()
    return variances


def _listed(curve: _Curve, follow_up: FollowUp, outcome: Outcome) -> pd.DataFrame:
    """At 0, at the horizon, and at each event, or at evenly spaced ones of very many."""
    every = 1 + (len(curve.times) - 1) // MOST_TIMES or 1
    times = np.unique([0, *curve.times[::-every], follow_up.horizon])
    passed = np.searchsorted(curve.times, times, "right")
    survival, slopes = np.append(1, curve.survival)[passed], curve.log_slopes
    hazards = curve.events / curve.at_risk
    variances = survival**2 * _score_variances(curve, hazards, slopes, passed, outcome)
    scores = _scores(curve.spans, curve.times, hazards, slopes, len(curve.weights))
    critical = critical_value(_influence(scores, curve, outcome).degrees_of_freedom)
    size = effective_size(curve.weights)
    band = [
        risk_interval(Risk(*each, size), critical) for each in zip(survival, variances, strict=True)
    ]
    return pd.DataFrame(
        {
            "time": times,
            "survival": survival,
            "se": np.sqrt(variances),
            "low": np.where((times == 0) & (passed == 0), 1, np.array(band)[:, 0]),
            "high": np.array(band)[:, 1],
            "at_risk": numbers_at_risk(follow_up, curve.weights > 0, times).astype(np.int64),
            "weighted_at_risk": numbers_at_risk(follow_up, curve.weights, times),
        }
    )


def _influence(values: np.ndarray, curve: _Curve, outcome: Outcome) -> Influence:
    return Influence(values.copy(), curve.weights / curve.weights.sum(), outcome.clusters, 1)


def _restricted_mean(
    treated: _Curve, control: _Curve, horizon: float, outcome: Outcome
) -> RestrictedMean:
    means, sources = [], []
    for curve, sign in ((treated, 1), (control, -1)):
        areas = np.append(1, curve.survival) * np.diff([0, *curve.times, horizon])
        later = np.cumsum(areas[::-1])[::-1]
        slopes, hazards = sign * later[1:] * curve.log_slopes, curve.events / curve.at_risk
        scores = _scores(curve.spans, curve.times, hazards, slopes, len(curve.weights))
        means.append(float(later[0]))
        sources.append(_influence(scores, curve, outcome))
    se, low, high, _ = interval(means[0] - means[1], sources[0].beside(sources[1]))
    return RestrictedMean(means[0] - means[1], se, low, high, means[0], means[1])


def _hazard_ratio(treated: _Curve, control: _Curve, outcome: Outcome) -> HazardRatio:
    """Cox's model of the arm alone, with Breslow's ties.

    Its likelihood is that of a binomial regression of the treated's share of the events at each
    time, offset by the log odds of their share of those at risk. statsmodels fits that with
    weights, which its `PHReg` does not take.
    """
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    times = np.union1d(treated.times, control.times)
    at_risk, events = np.zeros((2, 2, len(times)))
    for k, curve in enumerate((treated, control)):
        _, start, stop, _, weight = curve.spans
        at_risk[k] = _at_or_after(stop, weight, times) - _at_or_after(start, weight, times)
        at_risk[k, times > stop.max()] = 0
        events[k, np.searchsorted(times, curve.times)] = curve.events
    both = (at_risk > 0).all(axis=0)
    times, at_risk, events = times[both], at_risk[:, both], events[:, both]
    if not events.any(axis=1).all():
        return HazardRatio(np.nan, np.nan, np.nan, np.nan)
    total, odds = events.sum(axis=0), at_risk[0] / at_risk[1]
    model = GLM(events[0] / total, np.ones(len(times)), Binomial(), np.log(odds), var_weights=total)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it takes an exact fit, as at a single time, for a fault
        [log_ratio] = model.fit(tol=1e-12).params
    share = expit(log_ratio + np.log(odds))
    information, sources = total @ (share * (1 - share)), []
    for k, (curve, slopes) in enumerate(((treated, 1 - share), (control, -share))):
        hazards = total * (1 - np.abs(slopes)) / at_risk[k]
        scores = _scores(curve.spans, times, hazards, slopes / information, len(curve.weights))
        sources.append(_influence(scores, curve, outcome))
    se, _, _, degrees_of_freedom = interval(log_ratio, sources[0].beside(sources[1]))
    # A few events may all have fallen on light rows, and the robust error cannot see the heavy
    # ones. So the interval allows for one more event of a typical weight in each arm.
    typical = [curve.weights @ curve.weights / curve.weights.sum() for curve in (treated, control)]
    unseen = typical / events.sum(axis=1)
    margin = critical_value(degrees_of_freedom) * min(
        np.sqrt(se**2 + unseen @ unseen), _LARGEST_LOG_SE
    )
    estimate, low, high = np.exp(log_ratio + np.array([0, -margin, margin])).tolist()
    return HazardRatio(estimate, se, low, high)
