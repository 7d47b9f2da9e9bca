"""What should not be in a study: IDs, copies of the outcome, stand-ins for the arm, copied rows."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ahb.errors import quoted
from ahb.findings import Finding
from ahb.study.follow_up import FollowUp
from ahb.study.leaks import FEWEST_ROWS, copies_outcome, formula_parts, separation
from ahb.study.naming import named_like_id
from ahb.study.study import Study
from ahb.tables.covariate import Covariate

_ROWS_SCREENED_PER_ARM = 10_000
_ROWS_SCREENED_TOGETHER = 1_500
_NEARLY_SEPARATED = 0.9
_FEWEST_REPEATED = 10
_LEAST_SHARE = 0.1


def screen_columns(
    columns: Iterable[tuple[Covariate, np.ndarray]],
    t: np.ndarray,
    y: np.ndarray | None,
    id_column: str | None = None,
    follow_up: FollowUp | None = None,
) -> list[Finding]:
    """At most one finding for each column. `y` is None while the outcome is not known."""
    # A seeded draw rather than a stride, which could fall in step with the rows' order.
    draw = np.random.default_rng(0).permutation
    arms = [draw(np.flatnonzero(arm))[:_ROWS_SCREENED_PER_ARM] for arm in (t, ~t)]
    rows = draw(np.concatenate(arms))
    few, findings, numbers = rows[:_ROWS_SCREENED_TOGETHER], [], {}
    targets = [] if y is None else [(rows, y)]
    if follow_up is not None:
        y, targets = follow_up.had_event.astype(float), _parts_of(follow_up, rows)
    for covariate, values in columns:
        name = covariate.name
        if name == id_column or looks_like_id(covariate, values):
            findings.append(id_finding(name))
        elif any(copies_outcome(covariate, values[at], t[at], of[at]) for at, of in targets):
            text = (
                f'"{name}" is a copy or near copy of the outcome, so matching on it would hide '
                "the effect. Leave it out, unless it was measured before treatment."
            )
            findings.append(Finding("data.copy_of_outcome", "problem", text, (name,)))
        elif (separated := separation(covariate, values[rows], t[rows])) >= _NEARLY_SEPARATED:
            text = (
                f'"{name}" nearly separates the arms: it alone puts {(1 + separated) / 2:.0%} '
                "of units in the right arm, so few have a comparable match. Leave it out if it "
                "records the treatment or follows from it; otherwise trim to the overlap."
            )
            findings.append(Finding("data.separates_arms", "problem", text, (name,)))
        elif covariate.kind != "category":
            numbers[name] = values[few]
    if y is not None and len(numbers) > 1:
        parts = formula_parts(np.column_stack(list(numbers.values())), y[few], t[few])
        if names := tuple(name for position, name in enumerate(numbers) if position in parts):
            text = (
                f"The outcome can be worked out from {quoted(names)}, so matching on them together "
                "would hide the effect. Keep only those that were measured before treatment."
            )
            findings.append(Finding("data.formula", "problem", text, names))
    return findings


def _parts_of(follow_up: FollowUp, rows: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """What a column could copy of a time to an event, each with the rows to look at."""
    return [
        (rows[~follow_up.censored[rows]], follow_up.had_event.astype(float)),
        (rows, follow_up.events.astype(float)),
        # Where a study closes on one day, the others' times copy the honest date of entry.
        (rows[follow_up.events[rows]], follow_up.durations),
    ]


def screen_covariates(study: Study) -> list[Finding]:
    columns = zip(study.covariates, study.x.T, strict=True)
    outcome = study.outcome
    return screen_columns(
        columns, study.t, outcome.values, study.roles.id_column, outcome.follow_up
    )


def id_finding(name: str) -> Finding:
    text = (
        f'"{name}" looks like an ID: its values name rows rather than describe them. '
        "Leave it out of the covariates, or make it the ID column."
    )
    return Finding("data.id", "problem", text, (name,))


def looks_like_id(covariate: Covariate, values: np.ndarray) -> bool:
    values = values[~np.isnan(values)]
    count = len(values)
    if count < FEWEST_ROWS or covariate.kind == "date":
        return False
    if covariate.kind == "category":
        return len(covariate.levels) > max(FEWEST_ROWS - 1, count / 2)
    if (values != np.rint(values)).any():
        return False
    if named_like_id(covariate.name):
        return len(pd.unique(values)) > count / 2
    # Measured whole numbers packed this closely would tie about this often; serial numbers never.
    span = float(np.ptp(values)) + 1
    ties_expected = count**2 / (2 * span)
    return count <= span and ties_expected >= 10 and len(pd.unique(values)) == count


def row_contents(study: Study, *more: np.ndarray) -> pd.Series:
    """A hash of each row's covariates and arm."""
    columns = pd.DataFrame(np.column_stack([study.x, study.t, *more]))
    return pd.util.hash_pandas_object(columns, index=False)


def copied_rows(study: Study) -> int:
    """How many, if many outcome values occur several times but only in identical rows.

    Distinct people who agree by chance do so at common values, such as 0, which others share.
    """
    y = study.outcome.values
    distinct = len(pd.unique(y))
    if distinct < _FEWEST_REPEATED or len(y) - distinct < _LEAST_SHARE * len(y):
        return 0
    by_outcome = row_contents(study).groupby(y).agg(["size", "nunique"])
    sizes = by_outcome["size"][(by_outcome["size"] > 1) & (by_outcome["nunique"] == 1)]
    copies = int((sizes - 1).sum())
    return copies if len(sizes) >= _FEWEST_REPEATED and copies >= _LEAST_SHARE * len(y) else 0


def repeated_rows(study: Study) -> list[Finding]:
    if not (copies := copied_rows(study)):
        return []
    clustered = study.clusters is not None
    harm = "they give those units more weight" if clustered else "they make the interval too narrow"
    text = (
        f"At least {copies:,} of {len(study):,} rows repeat another row's treatment, covariates "
        "and outcome exactly. If they are the same units, as after a join, remove the copies: "
        f"{harm}."
    )
    return [Finding("data.repeated_rows", "caution" if clustered else "problem", text)]
