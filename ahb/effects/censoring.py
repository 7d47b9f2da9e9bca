"""Weights for censoring, and the outcome at the horizon that they make whole."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ahb.models.features import feature_matrix
from ahb.models.hazards import Baseline, Exits, hazard_ratios
from ahb.models.inputs import make_inputs
from ahb.study.follow_up import FollowUp
from ahb.study.study import Study

LEAST_CHANCE = 0.05  # of staying uncensored, so that no row stands for more than 20
_MOST_SPANS = 20
_BEFORE_THE_START = -1.0  # an event at time 0 falls inside the first span


class Episodes(NamedTuple):
    """An arm's follow-up, cut into spans (start, stop] with one weight each. Earliest first."""

    row: np.ndarray
    start: np.ndarray
    stop: np.ndarray
    event: np.ndarray  # at `stop`
    weight: np.ndarray

    def take(self, which: np.ndarray | slice) -> "Episodes":
        return Episodes(*(part[which] for part in self))


def weighted_for_censoring(study: Study) -> Study:
    """The study, with an outcome whose mean among like units is their risk by the horizon.

    A row's modelled risk changes as it is followed, and ends at 1 with the event, at 0 at the
    horizon, and in between if it is censored. Each change is divided by the chance of being still
    uncensored. The result is right if either the model of the event or that of censoring is.
    """
    follow_up, t = study.outcome.follow_up, study.t
    if follow_up is None or not follow_up.censored.any():
        return study
    events = Exits(follow_up.times, follow_up.had_event, study.sample_weights)
    ratios = censoring_ratios = np.ones(len(t))
    matrix, features = feature_matrix(study.covariates, study.x)
    if features:
        inputs, _ = make_inputs(matrix)
        ratios = hazard_ratios(inputs, t, events)
        censoring_ratios = hazard_ratios(inputs, t, _censorings(follow_up, study.sample_weights))
    return weighted_at_ratios(study, ratios, censoring_ratios)


def weighted_at_ratios(study: Study, ratios: np.ndarray, censoring_ratios: np.ndarray) -> Study:
    """The same from each row's two hazard ratios. Only the arms' baselines are fitted."""
    assert study.outcome.follow_up
    follow_up, t = replace(study.outcome.follow_up, censoring_ratios=censoring_ratios), study.t
    events = Exits(follow_up.times, follow_up.had_event, study.sample_weights)
    values = np.zeros(len(t))
    for arm in (t, ~t):
        spans = episodes(follow_up, study.sample_weights, arm)
        values += (
            _at_horizon(follow_up, spans, Baseline.of(events.take(arm), ratios[arm]), ratios) * arm
        )
    return replace(study, outcome=replace(study.outcome, values=values, follow_up=follow_up))


def episodes(follow_up: FollowUp, sample_weights: np.ndarray, arm: np.ndarray) -> Episodes:
    """Of the rows of a mask. A span's weight is 1 over the chance of being uncensored in it."""
    baseline, times = _baseline(follow_up, sample_weights, arm), follow_up.times
    cuts = baseline.times
    if len(cuts) > _MOST_SPANS:  # at equal steps of the hazard, which never splits a tie
        levels = np.linspace(0, baseline.totals[-1], _MOST_SPANS + 1)[1:]
        cuts = np.unique(cuts[np.searchsorted(baseline.totals[1:], levels)])
    parts = []
    for start, stop in zip([_BEFORE_THE_START, *cuts], [*cuts, follow_up.horizon], strict=True):
        rows = np.flatnonzero(arm & (times > start))
        midway = (baseline.through(start) + baseline.before(stop)) / 2
        chance = np.maximum(np.exp(-follow_up.censoring_ratios[rows] * midway), LEAST_CHANCE)
        event = follow_up.had_event[rows] & (times[rows] <= stop)
        stops = np.minimum(times[rows], stop)
        parts.append((rows, np.full(len(rows), start), stops, event, 1 / chance))
    return Episodes(*map(np.concatenate, zip(*parts, strict=True)))


def chance_uncensored(follow_up: FollowUp, sample_weights: np.ndarray, t: np.ndarray) -> np.ndarray:
    """Each row's, of being followed to the horizon if it had no event."""
    treated, control = (_baseline(follow_up, sample_weights, arm).totals[-1] for arm in (t, ~t))
    return np.exp(-follow_up.censoring_ratios * np.where(t, treated, control))


def _at_horizon(
    follow_up: FollowUp, spans: Episodes, baseline: Baseline, ratios: np.ndarray
) -> np.ndarray:
    def risk_left(rows: np.ndarray | slice, since: np.ndarray) -> np.ndarray:
        return -np.expm1(-ratios[rows] * (baseline.totals[-1] - baseline.through(since)))

    last = np.where(follow_up.had_event, 1, risk_left(slice(None), follow_up.times))
    changes = np.where(spans.event, 1, risk_left(spans.row, spans.stop))
    changes -= risk_left(spans.row, spans.start)
    return last + np.bincount(spans.row, (spans.weight - 1) * changes, len(last))


def _baseline(follow_up: FollowUp, sample_weights: np.ndarray, arm: np.ndarray) -> Baseline:
    exits = _censorings(follow_up, sample_weights).take(arm)
    return Baseline.of(exits, follow_up.censoring_ratios[arm])


def _censorings(follow_up: FollowUp, sample_weights: np.ndarray) -> Exits:
    # At a tie the event comes first, so that row could no longer have been censored.
    times = np.where(follow_up.had_event, np.nextafter(follow_up.times, -np.inf), follow_up.times)
    return Exits(times, follow_up.censored, sample_weights)
