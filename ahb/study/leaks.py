"""Columns that give the outcome away: as a copy of it, or as the parts of a formula for it.

`t` lets an honest predictor be told from a copy. With all rows in one arm, none is.
"""

import numpy as np
import pandas as pd

from ahb.tables.covariate import Covariate

FEWEST_ROWS = 10
_COPY_CORRELATION = 0.99
_COPY_SHARE = 0.95  # of the values that agree, or of perfect separation for a binary outcome
# Several columns fit more closely than one, also when they are honest.
_FORMULA_CORRELATION = 0.998
_ROWS_A_COLUMN = 5
_FEWEST_FORMULA_ROWS = 20


def copies_outcome(covariate: Covariate, values: np.ndarray, t: np.ndarray, y: np.ndarray) -> bool:
    outcomes = pd.unique(y)
    if len(outcomes) < 2:
        return False
    if len(outcomes) == 2:
        # Where the outcome is all but the arm, a column that tracks both is named for the arm.
        by_event = separation(covariate, values, y == outcomes[0])
        return by_event >= _COPY_SHARE and by_event >= separation(covariate, values, t)
    seen = ~np.isnan(values)
    values, t, y = values[seen], t[seen], y[seen]
    if len(values) < FEWEST_ROWS or np.ptp(values) == 0 or np.ptp(y) == 0:
        return False
    if covariate.kind == "category":
        if len(covariate.levels) > len(values) / _ROWS_A_COLUMN:
            return False
        values = pd.Series(y).groupby(values).transform("mean").to_numpy()
    if (agree := values == y).any():
        # Shared zeros, as in two years' earnings, are no sign of copying.
        distinct, counts = np.unique(y, return_counts=True)
        unusual = y != distinct[counts.argmax()]
        if unusual.sum() >= FEWEST_ROWS and agree[unusual].mean() >= _COPY_SHARE:
            return True
    return _is_monotone(values, y) or _follows(values, y, t, _COPY_CORRELATION)


def separation(covariate: Covariate, values: np.ndarray, side: np.ndarray) -> float:
    """From 0 to 1: how well one cut, or one set of levels, tells the two sides apart."""
    smaller = min(int(side.sum()), int((~side).sum()))
    cells, codes = np.unique(values, return_inverse=True)  # missing values share the last cell
    # With few rows for each level, some rule separates the sides by chance.
    if smaller < max(5, 2 * len(cells) if covariate.kind == "category" else 0):
        return 0.0
    ours, theirs = (np.bincount(codes, rows, len(cells)) / rows.sum() for rows in (side, ~side))
    gaps = ours - theirs
    if covariate.kind == "category":
        return float(np.abs(gaps).sum() / 2)
    missing, seen = gaps[np.isnan(cells)].sum(), gaps[~np.isnan(cells)]
    below = np.concatenate([[0.0], np.cumsum(seen)])
    return float((np.abs(below) + np.abs(seen.sum() - below) + abs(missing)).max() / 2)


def _is_monotone(values: np.ndarray, y: np.ndarray) -> bool:
    """Whether a column of many values only rises or only falls with `y`, as a capped copy does."""
    order = np.argsort(y)
    steps, tied = np.diff(values[order]), np.diff(y[order]) == 0
    one_way = not steps[tied].any() and not steps.min() < 0 < steps.max()
    return one_way and int(np.count_nonzero(steps)) >= FEWEST_ROWS


def _follows(values: np.ndarray, y: np.ndarray, t: np.ndarray, least: float) -> bool:
    """Whether a column tracks the outcome in values or in ranks, treatment effect included."""
    return _tracks(values, y, t, least) or _tracks(_ranks(values), _ranks(y), t, least)


def _ranks(values: np.ndarray) -> np.ndarray:
    """As scipy's `rankdata`, which takes three times as long, and this runs for every column."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[codes]


def formula_parts(columns: np.ndarray, y: np.ndarray, t: np.ndarray) -> list[int]:
    """The columns of which the outcome is a sum, difference, product or ratio, if there are any."""
    logarithms = np.log(np.where(columns > 0, columns, np.nan))
    for terms in (columns, logarithms):
        used, complete = _mostly_complete(terms)
        if len(used) < 2 or np.ptp(y[complete]) == 0:
            continue
        target = y[complete]
        if terms is logarithms and (target > 0).all():
            target = np.log(target)
        fitted, needed = _linear_fit(terms[complete][:, used], target)
        if needed.sum() > 1 and _follows(fitted, target, t[complete], _FORMULA_CORRELATION):
            return sorted(used[needed].tolist())
    return []


def _mostly_complete(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As many varying columns as leave enough rows without a gap, and those rows."""
    seen, complete = ~np.isnan(columns), np.ones(len(columns), bool)
    used: list[int] = []
    for column in np.argsort(-seen.sum(axis=0), kind="stable"):
        enough = max(_FEWEST_FORMULA_ROWS, len(columns) / 2, _ROWS_A_COLUMN * (len(used) + 1))
        if (complete & seen[:, column]).sum() >= enough:
            complete &= seen[:, column]
            used.append(column)
    return np.array([k for k in used if np.ptp(columns[complete, k]) > 0], int), complete


def _linear_fit(columns: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Least squares, and the columns without which the error would at least double."""
    columns, y = _standardised(columns), _standardised(y)
    inverse = np.linalg.pinv(columns.T @ columns / len(y), 1e-10, hermitian=True)
    slopes = inverse @ (columns.T @ y) / len(y)
    fitted = columns @ slopes
    return fitted, slopes**2 / inverse.diagonal() > max(np.mean((y - fitted) ** 2), 1e-6)


def _tracks(values: np.ndarray, y: np.ndarray, t: np.ndarray, least: float) -> bool:
    """An honest predictor can correlate as closely as a copy, but it lacks the effect.

    At the same outcome, it differs between the arms.
    """
    if np.ptp(values) == 0:
        return False
    values, y = _standardised(values), _standardised(y)
    correlation = float(np.mean(values * y))
    if abs(correlation) < least:
        return False
    if abs(correlation) > 1 - 1e-9 or t.all() or not t.any():
        return True
    arm = _standardised(t.astype(float))
    rest, arm = values - correlation * y, arm - np.mean(arm * y) * y
    spread = float(np.sqrt(np.mean(rest**2) * np.mean(arm**2)))
    # A copy's partial correlation with the arm is 0, give or take 3.5 standard errors.
    return abs(float(np.mean(rest * arm))) <= spread * min(0.5, max(0.1, 3.5 / np.sqrt(len(y))))


def _standardised(values: np.ndarray) -> np.ndarray:
    values = values / np.abs(values).max(axis=0)  # so that squares cannot overflow
    return (values - values.mean(axis=0)) / values.std(axis=0)
