"""An outcome as the checks see it, under sampling weights and with censored rows."""

import numpy as np

from ahb.study.outcome import Outcome


def is_weighted(outcome: Outcome) -> bool:
    """Equal sampling weights are as good as none."""
    return bool(np.ptp(outcome.sample_weights))


def is_censored(outcome: Outcome) -> bool:
    """Whether any row was, before the horizon. The values are then not only 0 and 1."""
    return bool(outcome.follow_up and outcome.follow_up.censored.any())


def observed_values(outcome: Outcome) -> np.ndarray:
    """What really happened to each row. NaN if it was censored."""
    if (follow_up := outcome.follow_up) is None:
        return outcome.values
    return np.where(follow_up.censored, np.nan, follow_up.had_event)


def censoring_noise(outcome: Outcome) -> np.ndarray:
    """What the weighting for censoring adds, on average, to each row's squared error.

    An event's square is the event itself, which the weighted value estimates without bias.
    """
    return outcome.values * (outcome.values - 1) * is_censored(outcome)


def outcome_sd(outcome: Outcome, rows: np.ndarray | slice = slice(None)) -> float:
    """In the population that the rows stand for."""
    y, weights = outcome.values[rows], outcome.sample_weights[rows]
    if not np.ptp(y):
        return 0.0
    squares = (y - np.average(y, weights=weights)) ** 2 - censoring_noise(outcome)[rows]
    return float(np.sqrt(max(np.average(squares, weights=weights), 0)))


def design_columns(outcome: Outcome) -> dict[str, np.ndarray]:
    """Each row's sampling weight and follow-up, where the study has them."""
    columns = {} if outcome.sampling is None else {"sample_weight": outcome.sampling}
    if follow_up := outcome.follow_up:
        columns["duration"] = follow_up.durations
        columns["event"] = follow_up.events.astype(int)
        columns["censored"] = follow_up.censored.astype(int)
    return columns
