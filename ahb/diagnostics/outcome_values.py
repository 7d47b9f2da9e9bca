"""An outcome as the checks see it, under sampling weights and with censored rows."""

import numpy as np

from ahb.study.outcome import Outcome


def is_weighted(outcome: Outcome) -> bool:
    """Equal sampling weights are as good as none."""
    return bool(np.ptp(outcome.sample_weights))


def observed_values(outcome: Outcome) -> np.ndarray:
    """What really happened to each row. NaN if it was censored."""
    if (follow_up := outcome.follow_up) is None:
        return outcome.values
    return np.where(follow_up.censored, np.nan, follow_up.had_event)


def censoring_noise(outcome: Outcome) -> np.ndarray:
    """What the weighting for censoring adds, on average, to each row's squared error.

    An event's square is the event itself, which the weighted value estimates without bias.
    """
    return outcome.values * (outcome.values - 1) * (outcome.follow_up is not None)


def outcome_sd(outcome: Outcome, rows: np.ndarray | slice = slice(None)) -> float:
    """In the population that the rows stand for."""
    y, weights = outcome.values[rows], outcome.sample_weights[rows]
    if not np.ptp(y):
        return 0.0
    squares = (y - np.average(y, weights=weights)) ** 2 - censoring_noise(outcome)[rows]
    return float(np.sqrt(max(np.average(squares, weights=weights), 0)))
