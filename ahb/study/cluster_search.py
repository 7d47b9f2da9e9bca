"""The search behind `cluster="auto"`: a repeated ID, or groups that share their treatment."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ahb.roles import AUTO
from ahb.study.clusters import (
    FEWEST_PER_ARM,
    PLAINLY_SHARED,
    assigned_by,
    cluster_codes,
    cluster_variance,
    clusters_by_arm,
    numbered,
)
from ahb.study.naming import names_a_person, names_a_place, names_a_repeatable_id
from ahb.study.sharing import sharing
from ahb.tables.columns import Column
from ahb.tables.levels import factorize
from ahb.tables.names import index_levels

MANY_GROUPS = 20
_FEWEST_UNNAMED = 8
_SHARED_BY_CODES = 0.1  # an intraclass correlation
_BY_CHANCE, _NESTED_BY_CHANCE, _OUTCOME_BY_CHANCE = 1e-3, 0.01, 0.05
_ROUGH = 0.3
_NEARLY_ALL = 0.95
_SAME_LEVEL = 2 / 3  # a column with this share of another's groups differs only by ties


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    codes: np.ndarray  # as from `cluster_codes`
    correlation: float  # of the treatment, between two rows of a group
    is_named: bool  # like an ID or a place
    is_covariate: bool

    @cached_property
    def clusters(self) -> np.ndarray:
        return numbered(self.codes)

    @property
    def groups(self) -> int:
        return int(self.clusters.max()) + 1

    @property
    def doubts(self) -> tuple[bool, bool]:
        return not self.is_named, self.is_covariate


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
    """`t` and `y` are for the rows at `positions`, and `skip` names their columns."""
    if min(t.sum(), (~t).sum()) < FEWEST_PER_ARM:
        return None
    columns = {name: cells for name, cells in _columns(table) if name not in skip}
    matched_on = {name: cells for name, cells in columns.items() if name in covariates}
    search = _Search(positions, t, y, matched_on, id_column)
    found: list[Candidate] = []
    for cells in columns.values():
        # A column of lists or of raw bytes has no part in the study, and must not stop it.
        with suppress(NotImplementedError, UnicodeError):
            found += filter(None, [search.judge(cells)])
    # Of columns that cross, as people and months do, the one that matters more to the interval.
    return max(_levels_of_assignment(found, t), key=search.variance, default=None)


def _columns(table: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    for part in (table, index_levels(table)):
        names = pd.Index([str(name) for name in part.columns])
        for name, twice, (_, cells) in zip(
            names, names.duplicated(False), part.items(), strict=True
        ):
            if not twice and name != AUTO:
                yield name, cells.rename(name)


def _levels_of_assignment(found: list[Candidate], t: np.ndarray) -> list[Candidate]:
    """Of pupils in classes in schools, the largest groups whose parts share their treatment."""
    kept: list[Candidate] = []
    for outer in sorted(found, key=lambda each: (-each.groups, each.doubts, each.name)):
        inside = {inner: homes for inner in kept if (homes := _homes(inner, outer)) is not None}
        passed = [inner for inner, homes in inside.items() if _gives_way(inner, outer, homes, t)]
        if passed or not inside:
            kept = [*(each for each in kept if each not in passed), outer]
    return kept


def _homes(inner: Candidate, outer: Candidate) -> np.ndarray | None:
    """Each inner group's outer one, if they nest."""
    homes = np.zeros(inner.groups, int)
    np.maximum.at(homes, inner.clusters, outer.clusters)
    return homes if (homes[inner.clusters] == outer.clusters).mean() >= _NEARLY_ALL else None


def _gives_way(inner: Candidate, outer: Candidate, homes: np.ndarray, t: np.ndarray) -> bool:
    if outer.groups > _SAME_LEVEL * inner.groups:
        return outer.doubts < inner.doubts
    shares = np.bincount(inner.clusters, t) / np.bincount(inner.clusters)
    return sharing(shares, homes).p_value < _NESTED_BY_CHANCE


@dataclass(frozen=True)
class _Search:
    positions: np.ndarray
    t: np.ndarray
    y: np.ndarray | None
    covariates: dict[str, pd.Series]
    id_column: str | None

    def judge(self, cells: pd.Series) -> Candidate | None:
        name, t = str(cells.name), self.t
        codes, values = factorize(cells.take(self.positions))
        known, count = codes >= 0, len(values)
        if not 2 * FEWEST_PER_ARM <= count < known.sum():
            return None
        is_measured = values.dtype.kind == "f" and bool((values.to_numpy(float) % 1).any())
        is_covariate = name in self.covariates
        is_id = not is_measured and names_a_repeatable_id(name)
        is_unit = not is_measured and (names_a_person(name) or names_a_place(name))
        is_repeated_id = name == self.id_column or (
            is_id and count >= MANY_GROUPS and not is_covariate
        )
        shared = sharing(1.0 * t[known], codes[known])
        if not is_repeated_id and shared.p_value > _BY_CHANCE:
            return None

        codes = cluster_codes(cells, self.positions)
        is_named = is_id or is_unit or name == self.id_column
        candidate = Candidate(name, codes, shared.correlation, is_named, is_covariate)
        known, clusters = codes >= 0, candidate.clusters
        if (
            candidate.groups == len(t)
            or min(clusters_by_arm(codes[known], t[known])) < FEWEST_PER_ARM
        ):
            return None
        if name == self.id_column:
            return candidate
        is_assigned = assigned_by(codes[known], t[known])
        if np.bincount(clusters).max() > len(t) / 2 and not (is_unit and is_assigned):
            return None
        if not is_assigned and (is_covariate or self._restates_a_covariate(clusters)):
            return None  # matching on it is the remedy
        if is_repeated_id or (is_unit and shared.correlation >= PLAINLY_SHARED):
            return candidate

        is_category = Column(cells, self.positions).kind == "category"
        are_codes = count >= MANY_GROUPS and (is_named or is_category or _are_serial(values))
        least = _SHARED_BY_CODES if are_codes else PLAINLY_SHARED
        if is_named and (are_codes or is_category):
            least = 0.0
        if count < _FEWEST_UNNAMED or shared.correlation < least or not _spans_both_arms(codes, t):
            return None
        # A dose or a score goes with the treatment too, but along a trend. Then its groups are
        # clusters only if they are numbered in turn, or share an outcome that neighbours do not.
        if is_category or sharing(1.0 * t[known], codes[known]).roughness >= _ROUGH:
            return candidate
        are_numbered = are_codes and not is_covariate
        return candidate if is_assigned and (are_numbered or self._share_outcome(codes)) else None

    def variance(self, candidate: Candidate) -> float:
        """Of the difference in means. Without an outcome, as if all rows erred alike."""
        t = self.t
        errors = 1.0 if self.y is None else self._ranks - 0.5
        influence = errors * np.where(t, 1 / t.sum(), -1 / (~t).sum())
        return cluster_variance(influence, candidate.clusters)

    @cached_property
    def _ranks(self) -> np.ndarray:
        """The outcome's, from 0 to 1 within each arm."""
        return pd.Series(self.y).groupby(self.t).rank(pct=True).to_numpy()

    def _share_outcome(self, codes: np.ndarray) -> bool:
        if self.y is None:
            return False
        shared = sharing(self._ranks[codes >= 0], codes[codes >= 0])
        return shared.p_value < _OUTCOME_BY_CHANCE and shared.roughness > _ROUGH

    def _restates_a_covariate(self, clusters: np.ndarray) -> bool:
        """As bands of income do, or the names of a category's codes."""
        count = clusters.max() + 1
        for cells in self.covariates.values():
            column = Column(cells, self.positions)
            if column.kind != "category" and len(clusters) < 2 * count:
                continue  # too few values for bands, without counting them
            codes = numbered(factorize(column.cells)[0])
            if column.kind == "category" and np.array_equal(codes, clusters):
                return True
            if column.kind != "category" and codes.max() + 1 >= 2 * count:
                ranks = column.cells.rank(na_option="top").to_numpy(float)
                ends = pd.Series(ranks).groupby(clusters).agg(["min", "max"]).sort_values("min")
                if (ends["max"].to_numpy()[:-1] <= ends["min"].to_numpy()[1:]).all():
                    return True
        return False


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
