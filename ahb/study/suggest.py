"""A first guess at the columns' roles, for the form to offer and the user to correct."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ahb.errors import InputError
from ahb.findings import Finding
from ahb.roles import Roles
from ahb.study.cluster_search import Candidate, find_cluster
from ahb.study.clusters import PLAINLY_SHARED
from ahb.study.naming import name_words, named_like_id
from ahb.study.screening import id_finding, looks_like_id, screen_columns
from ahb.study.so_far import UNCHOSEN, study_so_far
from ahb.tables.columns import Column
from ahb.tables.covariate import encode_covariate
from ahb.tables.names import column_named, columns_named, require_frame, under_ids

# In order of preference.
_TREATMENT_WORDS = (
    *("treatment", "treat", "treated", "trt", "tx", "intervention", "exposure", "exposed", "arm"),
    *("program", "programme", "assigned", "variant", "group", "t", "z", "d", "w"),
)
# These say nothing as part of a name, as in "age_group".
_ONLY_AS_A_WHOLE = {"group", "t", "z", "d", "w", "y"}
_OUTCOME_WORDS = ("outcome", "y", "response", "result", "target", "earnings", "income", "revenue")
_MOST_ARMS = 5
_ROWS_TO_MATCH_WITHIN = 10
# A wider table is a whole survey or export, and likely to hold columns from after the treatment.
MOST_COLUMNS_TO_GUESS_AMONG = 20


@dataclass(frozen=True)
class Suggestion:
    """The user's own choices are handed back. None means that no column fits."""

    treatment: str | None
    outcome: str | None
    id_column: str | None
    covariates: tuple[str, ...]  # in the table's order
    findings: tuple[Finding, ...]  # why the other columns are not covariates
    withheld: tuple[str, ...] = ()  # on a wide table, the covariates that are not preselected


def suggest_roles(
    table: pd.DataFrame,
    *,
    treatment: str | None = None,
    outcome: str | None = None,
    id_column: str | None = None,
    **others: Any,
) -> Suggestion:
    """Fill in the roles not given. Levels that do not fit are left for the run to refuse.

    `others` are further fields of `Roles`, which are never guessed: levels, times and the weight.
    On a wide table it guesses no outcome and no covariates.
    """
    given = Roles(UNCHOSEN, UNCHOSEN, (), **others)
    taken = (given.sample_weight, *given.time_columns)
    require_frame(table)
    for chosen in (treatment, outcome, id_column):
        if chosen is not None:
            column_named(table, chosen)
    names = list(dict.fromkeys(map(str, table.columns)))
    wide = len(names) > MOST_COLUMNS_TO_GUESS_AMONG
    distinct: dict[str, int] = {}
    numbers, flagged = [], {}
    for name in names:
        try:
            covariate, values = encode_covariate(Column(column_named(table, name)))
        except InputError as error:
            flagged[name] = Finding("data.unusable", "problem", str(error), (name,))
            continue
        distinct[name] = len(pd.unique(values[~np.isnan(values)]))
        if looks_like_id(covariate, values):
            flagged[name] = id_finding(name)
        elif distinct[name] < 2 and np.isnan(values).sum() in (0, len(values)):
            text = f'"{name}" never varies, so it adds nothing to a match.'
            flagged[name] = Finding("data.constant", "caution", text, (name,))
        elif covariate.kind == "number":
            numbers.append(name)

    def free(among: list[str]) -> list[str]:
        return [name for name in among if name not in (treatment, outcome, id_column, *taken)]

    if id_column is None:
        id_column = _guess_id(table, free(names), flagged)
    usable = [name for name in names if name not in flagged]
    if treatment is None:
        treatment = _guess_treatment(table, {name: distinct[name] for name in free(usable)})
    if outcome is None and names and not wide:
        measures = [name for name in free(numbers) if distinct[name] > 2 and not given.time_columns]
        two_valued = [name for name in free(usable) if distinct[name] == 2]
        # Tables tend to end with the outcome.
        placed = names[-1] if names[-1] in measures else _only(measures)
        outcome = _named(measures + two_valued, _OUTCOME_WORDS) or placed

    so_far = replace(given, treatment=treatment or UNCHOSEN, outcome=outcome or UNCHOSEN)
    rows, t, y, follow_up = study_so_far(table, so_far)
    skip = (treatment, outcome, *taken)
    cluster = find_cluster(table, rows, t, y, skip=skip, id_column=id_column)
    if cluster and cluster.name in usable and _only_names_groups(table, cluster):
        text = f'"{cluster.name}" says which rows belong together, so it is the cluster instead.'
        flagged[cluster.name] = Finding("data.clusters", "note", text, (cluster.name,))
        usable.remove(cluster.name)
    candidates = columns_named(table, free(usable)).values()
    columns = (encode_covariate(Column(cells, rows)) for cells in candidates)
    screened = screen_columns(columns, t, y, follow_up=follow_up)
    flagged |= {name: found for found in screened for name in found.columns}
    covariates = tuple(name for name in free(names) if name not in flagged)
    if id_column is not None:
        flagged[id_column] = id_finding(id_column)
    doubted = [name for name in names if name in flagged and name not in skip]
    findings = tuple(dict.fromkeys(flagged[name] for name in doubted))
    if wide:
        return Suggestion(treatment, outcome, id_column, (), findings, withheld=covariates)
    return Suggestion(treatment, outcome, id_column, covariates, findings)


def suggest_cluster(table: pd.DataFrame, roles: Roles) -> str | None:
    """The column that "auto" would take. Levels that do not fit are left for the run to refuse."""
    rows, t, y, _ = study_so_far(table, roles)
    skip = (roles.treatment, roles.outcome, roles.sample_weight, *roles.time_columns)
    found = find_cluster(
        table, rows, t, y, skip=skip, covariates=roles.covariates, id_column=roles.id_column
    )
    return found.name if found else None


def _only_names_groups(table: pd.DataFrame, cluster: Candidate) -> bool:
    """A school's size is still a covariate, and so is a hospital with many rows of both arms."""
    is_label = cluster.is_named or Column(column_named(table, cluster.name)).kind == "category"
    are_small = len(table) < _ROWS_TO_MATCH_WITHIN * cluster.groups
    return is_label and (are_small or cluster.correlation >= PLAINLY_SHARED)


def _named(names: list[str], words: tuple[str, ...]) -> str | None:
    """A whole name counts first. Part of one counts only if no other name has such a part."""
    whole = (name for word in words for name in names if name.lower() == word)
    telling = set(words) - _ONLY_AS_A_WHOLE
    return next(whole, None) or _only([name for name in names if telling & name_words(name)])


def _only(names: list[str]) -> str | None:
    return names[0] if len(names) == 1 else None


def _guess_id(table: pd.DataFrame, names: list[str], flagged: dict[str, Finding]) -> str | None:
    named = [name for name in names if named_like_id(name)]
    first = [name for name in names[:1] if name in flagged]
    for name in named + first + [name for name in names if flagged.get(name) == id_finding(name)]:
        try:
            if not column_named(table, name).is_unique:
                continue  # it may be the cluster
            under_ids(table, name)
        except InputError:
            continue
        if name in named or Column(column_named(table, name)).kind == "category":
            return name
        if flagged[name] == id_finding(name):
            return name
    return None


def _guess_treatment(table: pd.DataFrame, distinct: dict[str, int]) -> str | None:
    """By its name, or as the only column that could be two arms. Its position is no reason."""
    few = [name for name, count in distinct.items() if 2 <= count <= _MOST_ARMS]
    two = [name for name in few if distinct[name] == 2 and not _named([name], _OUTCOME_WORDS)]
    lone = _only(two)
    is_yes_or_no = lone is not None and Column(column_named(table, lone)).role_levels().no_and_yes()
    return _named(few, _TREATMENT_WORDS) or (lone if is_yes_or_no else None)
