"""Who is matched to whom, and the estimate and interval that follow."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ahb.effects.average import Effect, effective_size, make_effect
from ahb.errors import InputError
from ahb.fit.pipeline import FOCAL_NOUNS
from ahb.tables.study import Study


@dataclass(frozen=True)
class Links:
    """One arm's matches in the other. Rows that a method cannot tell apart share a *cell*.

    A study's rows are sorted by content, outcome included, so breaking a tie by position would
    always pick the lowest outcome. Tied rows share the match instead.
    """

    seekers: np.ndarray  # the rows that have a match
    seeker_cells: np.ndarray
    pool: np.ndarray  # the other arm's rows
    pool_cells: np.ndarray
    shares: csr_array  # seeker cells by pool cells: the weight of each row of the pool cell


@dataclass(frozen=True)
class Baseline:
    """Arrays are aligned with the study's rows."""

    effect: Effect
    weights: np.ndarray  # 1 for being a matched focal unit, plus the weight earned as a match
    unit_effects: np.ndarray  # NaN for a row that is not a matched focal unit


def seeking_arms(estimand: str) -> list[bool]:
    return {"ATT": [True], "ATC": [False], "ATE": [True, False]}[estimand]


def estimate(study: Study, estimand: str, links: list[Links], noise: np.ndarray) -> Baseline:
    """The mean of the unit effects. `noise` estimates each row's variance given what is matched on.

    The variance is that of the unit effects, plus their covariance through shared rows.
    """
    other_outcome = np.full(len(study), np.nan)
    uses, squared_uses = np.zeros((2, len(study)))
    for link in links:
        seeker_cells, pool_cells = link.shares.shape
        totals = np.bincount(link.pool_cells, study.y[link.pool], pool_cells)
        other_outcome[link.seekers] = (link.shares @ totals)[link.seeker_cells]
        counts = np.bincount(link.seeker_cells, minlength=seeker_cells)
        uses[link.pool] = (counts @ link.shares)[link.pool_cells]
        squared_uses[link.pool] = (counts @ link.shares.power(2))[link.pool_cells]
    focal = ~np.isnan(other_outcome)
    n, wanted = int(focal.sum()), int(np.isin(study.t, seeking_arms(estimand)).sum())
    if n < 2:
        raise InputError(
            f"Only {n} of {wanted:,} {FOCAL_NOUNS[estimand]} have a match, and an interval needs "
            "two. Use fewer covariates."
        )
    treated = np.where(study.t, study.y, other_outcome)
    control = np.where(study.t, other_outcome, study.y)
    effects = treated - control
    shared = np.maximum(uses**2 - squared_uses, 0) + 2 * focal * uses
    spread = effects[focal].var(ddof=1)
    if spread <= 1e-20 * study.y.var():
        # A few units with a binary outcome often agree by chance, which is no sign of certainty.
        spread = (focal + squared_uses) @ noise / n
    parts = [
        (spread / n, n - 1.0),
        (shared @ noise / n**2, max(effective_size(np.sqrt(shared)) - 1, 1)),
    ]
    if n < wanted:
        estimand = f"effect among {n:,} of {wanted:,} {FOCAL_NOUNS[estimand]}"
    effect = make_effect(
        treated[focal].mean(), control[focal].mean(), parts, estimand, study.binary
    )
    return Baseline(effect, focal + uses, effects)
