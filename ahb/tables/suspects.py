"""Covariates that probably should not be: IDs, copies of the outcome, stand-ins for the arm."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ahb.tables.labels import quoted
from ahb.tables.leaks import follows, formula_parts
from ahb.tables.study import Covariate, Study

_ROWS_JUDGED_PER_ARM = 10_000
_ROWS_JUDGED_TOGETHER = 1_500
_FEWEST_ROWS = 10
_SEPARATION = 0.9
_ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "pid", "seqn", "rownames", "unnamed"}
_ID_WORDS |= {"identifier", "caseid", "userid", "mrn", "ssn"}


@dataclass(frozen=True)
class Suspect:
    column: str
    message: str


def find_suspects(study: Study) -> list[Suspect]:
    columns = zip(study.covariates, study.x.T, strict=True)
    return Judge(study.t, study.y).suspects(columns, study.roles.id_column)


def messages(suspects: Iterable[Suspect]) -> list[str]:
    """Each once: the parts of a formula share theirs."""
    return list(dict.fromkeys(suspect.message for suspect in suspects))


class Judge:
    """Judges columns against the arms and the outcome, as far as those are known."""

    def __init__(self, t: np.ndarray, y: np.ndarray | None) -> None:
        arms = [np.flatnonzero(t), np.flatnonzero(~t)]
        # A seeded draw rather than a stride, which could fall in step with the rows' order.
        draw = np.random.default_rng(0).permutation
        self._rows = draw(np.concatenate([draw(arm)[:_ROWS_JUDGED_PER_ARM] for arm in arms]))
        self._t = t[self._rows]
        self._y = None if y is None else y[self._rows]

    def suspects(
        self, columns: Iterable[tuple[Covariate, np.ndarray]], id_column: str | None = None
    ) -> list[Suspect]:
        """At most one doubt per column."""
        found, numbers = [], {}
        for covariate, values in columns:
            if suspect := self._alone(covariate, values, covariate.name == id_column):
                found.append(suspect)
            elif covariate.kind != "category":
                numbers[covariate.name] = values[self._rows[:_ROWS_JUDGED_TOGETHER]]
        return found + self._together(numbers)

    def _together(self, numbers: dict[str, np.ndarray]) -> list[Suspect]:
        if self._y is None or len(numbers) < 2:
            return []
        y, t = (each[:_ROWS_JUDGED_TOGETHER] for each in (self._y, self._t))
        parts = formula_parts(np.column_stack(list(numbers.values())), y, t)
        names = [name for position, name in enumerate(numbers) if position in parts]
        message = (
            f"The outcome can be worked out from {quoted(names)}, so matching on them together "
            "would hide the effect. Keep only those that were measured before treatment."
        )
        return [Suspect(name, message) for name in names]

    def _alone(self, covariate: Covariate, values: np.ndarray, is_id: bool) -> Suspect | None:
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
    return follows(values, y, t)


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
