"""Covariates that probably should not be: IDs, copies of the outcome, stand-ins for the arm."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ahb.tables.study import Covariate, Study

_ROWS_JUDGED_PER_ARM = 10_000
_FEWEST_ROWS = 10
_COPY_CORRELATION = 0.99
_SEPARATION = 0.9
_ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "pid", "seqn", "rownames", "unnamed"}
_ID_WORDS |= {"identifier", "caseid", "userid", "mrn", "ssn"}


@dataclass(frozen=True)
class Suspect:
    column: str
    message: str


def find_suspects(study: Study) -> list[Suspect]:
    """At most one doubt per covariate."""
    judge = Judge(study.t, study.y)
    found = (
        judge.suspect(covariate, values, is_id=covariate.name == study.roles.id_column)
        for covariate, values in zip(study.covariates, study.x.T, strict=True)
    )
    return [suspect for suspect in found if suspect]


class Judge:
    """Judges columns against the arms and the outcome, as far as those are known."""

    def __init__(self, t: np.ndarray, y: np.ndarray | None) -> None:
        arms = [np.flatnonzero(t), np.flatnonzero(~t)]
        # A seeded draw rather than a stride, which could fall in step with the rows' order.
        draw = np.random.default_rng(0).permutation
        self._rows = np.concatenate([draw(arm)[:_ROWS_JUDGED_PER_ARM] for arm in arms])
        self._t = t[self._rows]
        self._y = None if y is None else y[self._rows]

    def suspect(
        self, covariate: Covariate, values: np.ndarray, is_id: bool = False
    ) -> Suspect | None:
        name, sample = covariate.name, values[self._rows]
        if is_id or looks_like_id(covariate, values):
            return id_suspect(name)
        if self._y is not None and _copies_outcome(covariate, sample, self._t, self._y):
            return Suspect(
                name,
                f'"{name}" is a copy or near copy of the outcome, so matching on it would hide '
                "the effect. Leave it out, unless it was measured before treatment.",
            )
        if (separation := _separation(covariate, sample, self._t)) >= _SEPARATION:
            return Suspect(
                name,
                f'"{name}" nearly separates the arms: it alone puts {(1 + separation) / 2:.0%} '
                "of units in the right arm, so few have a comparable match. Leave it out if it "
                "records the treatment or follows from it; otherwise trim to the overlap.",
            )
        return None


def id_suspect(name: str) -> Suspect:
    return Suspect(
        name,
        f'"{name}" looks like an ID: its values name rows rather than describe them. '
        "Leave it out of the covariates, or make it the ID column.",
    )


def name_words(name: str) -> set[str]:
    """The words of "patient_id", "PatientID" and the like, in lower case."""
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def named_like_id(name: str) -> bool:
    return not _ID_WORDS.isdisjoint(name_words(name))


def looks_like_id(covariate: Covariate, values: np.ndarray) -> bool:
    values = values[~np.isnan(values)]
    count = len(values)
    if count < _FEWEST_ROWS or covariate.kind == "date":
        return False
    if covariate.kind == "category":
        return len(covariate.levels) > max(_FEWEST_ROWS - 1, count / 2)
    if (values != np.rint(values)).any():
        return False
    if named_like_id(covariate.name):
        return len(pd.unique(values)) > count / 2
    # Measured whole numbers packed this closely would tie about this often; serial numbers never.
    span = float(np.ptp(values)) + 1
    ties_expected = count**2 / (2 * span)
    return count <= span and ties_expected >= 10 and len(pd.unique(values)) == count


def _copies_outcome(covariate: Covariate, values: np.ndarray, t: np.ndarray, y: np.ndarray) -> bool:
    outcomes = pd.unique(y)
    if len(outcomes) < 2:
        return False
    if len(outcomes) == 2:
        # Where the outcome is all but the arm, a column that tracks both is named for the arm.
        event = y == outcomes[0]
        return _separation(covariate, values, event) >= max(0.95, _separation(covariate, values, t))
    seen = ~np.isnan(values)
    values, t, y = values[seen], t[seen], y[seen]
    if len(values) < _FEWEST_ROWS or np.ptp(values) == 0 or np.ptp(y) == 0:
        return False
    if covariate.kind == "category":
        if len(covariate.levels) > len(values) / 5:
            return False
        values = pd.Series(y).groupby(values).transform("mean").to_numpy()
    # Shared zeros, as in two years' earnings, are no sign of copying.
    unusual = y != pd.Series(y).mode().iloc[0]
    if unusual.sum() >= _FEWEST_ROWS and (values == y)[unusual].mean() >= 0.95:
        return True
    ranks = [pd.Series(column).rank().to_numpy() for column in (values, y)]
    return _follows(values, y, t) or _follows(ranks[0], ranks[1], t)


def _follows(values: np.ndarray, y: np.ndarray, t: np.ndarray) -> bool:
    """Whether a column tracks the outcome, treatment effect included.

    An honest predictor can correlate as closely, but it lacks the effect: at the same outcome,
    it differs between the arms.
    """
    if np.ptp(values) == 0:
        return False
    values, y = _standardised(values), _standardised(y)
    correlation = float(np.mean(values * y))
    if abs(correlation) < _COPY_CORRELATION:
        return False
    if abs(correlation) > 1 - 1e-9 or t.all() or not t.any():
        return True
    arm = _standardised(t.astype(float))
    rest, arm = values - correlation * y, arm - np.mean(arm * y) * y
    spread = float(np.sqrt(np.mean(rest**2) * np.mean(arm**2)))
    return abs(float(np.mean(rest * arm))) <= spread * min(0.5, max(0.1, 3.5 / np.sqrt(len(y))))


def _standardised(values: np.ndarray) -> np.ndarray:
    values = values / np.abs(values).max()  # so that squares cannot overflow
    return (values - values.mean()) / values.std()


def _separation(covariate: Covariate, values: np.ndarray, side: np.ndarray) -> float:
    """From 0 to 1: how well one cut, or one set of levels, tells the two sides apart."""
    smaller = min(int(side.sum()), int((~side).sum()))
    cells, codes = np.unique(values, return_inverse=True)  # missing values share the last cell
    # With few rows for its freedom, a rule separates them by chance.
    if smaller < max(5, 2 * len(cells) if covariate.kind == "category" else 0):
        return 0.0
    ours, theirs = (
        np.bincount(codes[rows], minlength=len(cells)) / rows.sum() for rows in (side, ~side)
    )
    gaps = ours - theirs
    if covariate.kind == "category":
        return float(np.abs(gaps).sum() / 2)
    missing, seen = gaps[np.isnan(cells)].sum(), gaps[~np.isnan(cells)]
    below = np.concatenate([[0.0], np.cumsum(seen)])
    return float((np.abs(below) + np.abs(seen.sum() - below) + abs(missing)).max() / 2)
