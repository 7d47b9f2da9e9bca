"""What happened to a row, and what it counts as in a mean. Censoring makes the two differ."""

import numpy as np

from ahb.fit.fit import Fit
from ahb.fit.follow_up import CENSORED, EVENT, has_censoring, statuses
from ahb.wording.sampling import sampling_text
from ahb.wording.sentences import outcome_text
from ahb.wording.text import column_label, isolated

COUNTS_AS = "Counts as"


def outcome_titles(fit: Fit) -> list[str]:
    """Over `outcome_cells` and `mean_outcome_cells`."""
    return [column_label(fit, fit.outcome.name), *[COUNTS_AS] * has_censoring(fit)]


def outcome_cells(fit: Fit, row: int) -> list[str]:
    if not has_censoring(fit):
        return [outcome_text(fit, row)]
    return [outcome_text(fit, row), fit.outcome_amounts(fit.outcome.values[row])]


def mean_outcome_cells(fit: Fit, rows: np.ndarray, mean: float) -> list[str]:
    """For several rows on one line. Of a two-valued outcome, the share with the event."""
    outcome, text = fit.outcome, fit.outcome_amounts(mean)
    if has_censoring(fit):
        return [tally_text(fit, rows), text]
    if outcome.follow_up:
        return [f"{text} (event)"]
    return [f"{text} ({isolated(outcome.level_labels[1])})" if outcome.binary else text]


def tally_text(fit: Fit, rows: np.ndarray) -> str:
    events, censored = ((statuses(fit)[rows] == status).sum() for status in (EVENT, CENSORED))
    return f"{events:,} event{'s' * int(events != 1)}, {censored:,} censored"


def on_one_line(cells: list[str]) -> str:
    """Either kind of cells, where there are no columns."""
    return f", {COUNTS_AS.lower()} ".join(cells)


def hover_facts(fit: Fit, row: int) -> list[str]:
    """What a point's place does not show: how its follow-up ended, and its sampling weight."""
    ended = on_one_line(outcome_cells(fit, row)) if fit.outcome.follow_up else ""
    return [fact for fact in (ended, sampling_text(fit, row)) if fact]


def counting_note(fit: Fit) -> str:
    """Empty without censoring."""
    if not has_censoring(fit):
        return ""
    return (
        "A censored unit counts as about its remaining risk, and others stand in for it, so they "
        "can pass 0% or 100%."
    )
