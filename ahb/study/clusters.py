"""Clusters: rows that belong together, such as a school's pupils or a person's visits."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ahb.roles import AUTO
from ahb.study.screening import name_words, named_like_id
from ahb.study.sharing import sharing
from ahb.tables.columns import Column
from ahb.tables.levels import factorize, find_levels
from ahb.tables.names import column_named

FEWEST_PER_ARM = 2
_MOSTLY = 0.7  # of the rows; a school's size ties with another's now and then
_MANY_GROUPS = 20
_FEWEST_UNNAMED = 8
PLAINLY_SHARED, _SHARED_BY_CODES = 0.5, 0.1  # intraclass correlations
_BY_CHANCE, _OUTCOME_BY_CHANCE = 1e-3, 0.05
_ROUGH = 0.3

_PEOPLE = {"person", "patient", "subject", "participant", "respondent", "individual", "student"}
_PEOPLE |= {"pupil", "child", "customer", "user", "employee", "pt", "pat", "subj", "cluster"}
_PLACES = {"school", "class", "classroom", "teacher", "village", "town", "city", "community"}
_PLACES |= {"district", "county", "state", "region", "country", "site", "centre", "center", "psu"}
_PLACES |= {"hospital", "clinic", "ward", "practice", "doctor", "physician", "provider", "facility"}
_PLACES |= {"household", "hh", "family", "firm", "company", "store", "branch", "team", "market"}
_SUFFIXES = {"id", "no", "nr", "num", "number", "code", "name", "key"}


@dataclass(frozen=True)
class Candidate:
    name: str
    groups: int
    correlation: float  # of the treatment, between two rows of a group
    is_id: bool  # by its name or its role
    is_named: bool  # like an ID or a place
    is_covariate: bool


def cluster_cells(table: pd.DataFrame, name: str) -> pd.Series:
    """A column, or a level of the index."""
    if name in _index_levels(table):
        return table.index.to_frame(index=False).rename(columns=str)[name]
    return column_named(table, name)


def cluster_codes(cells: pd.Series, positions: np.ndarray) -> np.ndarray:
    """In the order of the cells' values. A row without a value is -1."""
    return find_levels(Column(cells, positions).cells).codes


def numbered(codes: np.ndarray) -> np.ndarray:
    """From 0 as they first appear, so that their names do not matter. A blank stands alone."""
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def count_clusters(clusters: np.ndarray | None) -> int:
    return 0 if clusters is None else len(pd.unique(clusters))


def clusters_by_arm(clusters: np.ndarray, t: np.ndarray) -> tuple[int, int]:
    return count_clusters(clusters[t]), count_clusters(clusters[~t])


def assigned_by(groups: np.ndarray, t: np.ndarray) -> bool:
    """Whether most groups are wholly in one arm, so that their rows cannot match each other."""
    share = (np.bincount(groups, t) / np.maximum(np.bincount(groups), 1))[groups]
    in_one_arm = np.isin(share, (0, 1)).mean() >= _MOSTLY
    return bool(in_one_arm and sharing(1.0 * t, groups).correlation >= PLAINLY_SHARED)


def find_cluster(
    table: pd.DataFrame,
    positions: np.ndarray,
    t: np.ndarray,
    y: np.ndarray | None,
    *,
    skip: Collection[str | None],
    covariates: Collection[str] = (),
    id_column: str | None = None,
) -> Candidate | None:
    """The column whose groups share their treatment, or else a repeated ID.

    `t` and `y` are for the rows at `positions`, and `skip` names their columns.
    """
    if min(t.sum(), (~t).sum()) < FEWEST_PER_ARM:
        return None
    found = [
        candidate
        for name, cells in _columns(table)
        if name not in skip
        if (candidate := _judge(cells, positions, t, y, name in covariates, name == id_column))
    ]
    if not found:
        return None
    most = max(each.correlation for each in found)
    if most < _SHARED_BY_CODES:
        return min(found, key=lambda each: (each.name != id_column, -each.correlation, each.name))
    # Of pupils in classes in schools, the largest groups that share it were given the treatment.
    found = [each for each in found if each.correlation >= 0.9 * most]
    fewest = min(each.groups for each in found)
    # A school's size has slightly fewer values than its name has, by chance ties.
    found = [each for each in found if each.groups <= 1.5 * fewest]
    return min(found, key=lambda c: (not c.is_named, c.is_covariate, -c.groups, c.name))


def _index_levels(table: pd.DataFrame) -> list[str]:
    taken = set(map(str, table.columns))
    return [str(name) for name in table.index.names if name is not None and str(name) not in taken]


def _columns(table: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    names = pd.Index(map(str, table.columns))
    for name, repeated, (_, cells) in zip(
        names, names.duplicated(False), table.items(), strict=True
    ):
        if not repeated and name != AUTO:
            yield name, cells.rename(name)
    for name in _index_levels(table):
        yield name, cluster_cells(table, name)


def _judge(
    cells: pd.Series,
    positions: np.ndarray,
    t: np.ndarray,
    y: np.ndarray | None,
    is_covariate: bool,
    is_id_column: bool,
) -> Candidate | None:
    name = str(cells.name)
    codes, values = factorize(cells.take(positions))
    known = codes >= 0
    if not 2 * FEWEST_PER_ARM <= len(values) < known.sum():
        return None
    is_measured = values.dtype.kind == "f" and bool((values.to_numpy(float) % 1).any())
    is_id = is_id_column or (not is_measured and _names_a_person(name))
    is_named = is_id or (not is_measured and _names_one_of(name, _PLACES))
    shared = sharing(1.0 * t[known], codes[known])
    candidate = Candidate(name, len(values), shared.correlation, is_id, is_named, is_covariate)
    if min(clusters_by_arm(codes[known], t[known])) < FEWEST_PER_ARM:
        return None
    if is_id_column or (is_id and not is_covariate and len(values) >= _MANY_GROUPS):
        return candidate
    if shared.p_value > _BY_CHANCE:
        return None
    is_assigned = assigned_by(codes[known], t[known])
    if is_covariate and not is_assigned:
        return None  # matching on it is the remedy
    if is_named and shared.correlation >= PLAINLY_SHARED:
        return candidate

    is_category = Column(cells, positions).kind == "category"
    are_codes = len(values) >= _MANY_GROUPS and (is_named or is_category or _are_serial(values))
    least = _SHARED_BY_CODES if are_codes else PLAINLY_SHARED
    if is_named and (are_codes or is_category):
        least = 0.0
    if len(values) < _FEWEST_UNNAMED or shared.correlation < least:
        return None
    if not _spans_both_arms(codes, t):
        return None
    if is_category:
        return candidate
    # A dose or a score goes with the treatment too, but along a trend. Then its groups are
    # clusters only if they are numbered in turn, or share an outcome that neighbours do not.
    ordered = cluster_codes(cells, positions)
    known = ordered >= 0
    if sharing(1.0 * t[known], ordered[known]).roughness >= _ROUGH:
        return candidate
    if not is_assigned:
        return None
    if are_codes and not is_covariate:
        return candidate
    if y is None:
        return None
    ranks = pd.Series(y).groupby(t).rank(pct=True).to_numpy()
    outcome = sharing(ranks[known], ordered[known])
    return (
        candidate if outcome.p_value < _OUTCOME_BY_CHANCE and outcome.roughness > _ROUGH else None
    )


def _are_serial(values: pd.Index) -> bool:
    """As 1, 2, 3 or 101, 102, 103 are, and ages are not."""
    if values.dtype.kind not in "iuf":
        return False
    ordered = np.sort(values.to_numpy(float))
    return ordered[0] % 100 in (0, 1) and bool((np.diff(ordered) == 1).all())


def _spans_both_arms(codes: np.ndarray, t: np.ndarray) -> bool:
    """Whether each arm is spread over groups. The controls all have one dose, or none."""
    has_company = (codes >= 0) & (np.bincount(codes + 1)[codes + 1] > 1)
    return all(
        has_company[arm].mean() >= 0.5 and np.bincount(codes[arm] + 1).max() <= 0.6 * arm.sum()
        for arm in (t, ~t)
    )


def _names_a_person(name: str) -> bool:
    """Or has "id" in it. A saved index repeats after tables are stacked, and means nothing."""
    is_index = not name_words(name).isdisjoint({"unnamed", "rownames"})
    joined = any(word.endswith("id") and word[:-2] in _PLACES for word in name_words(name))
    return (named_like_id(name) and not is_index) or joined or _names_one_of(name, _PEOPLE)


def _names_one_of(name: str, nouns: set[str]) -> bool:
    """As "school", "SchoolName" and "schoolid" do, and "school_years" does not."""
    words = {word.removesuffix("id") for word in name_words(name) - _SUFFIXES}
    return bool(words) and words <= nouns
