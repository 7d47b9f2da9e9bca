"""Clusters: rows that belong together, such as a school's pupils or a person's visits."""

import re

import numpy as np
import pandas as pd

from ahb.study.sharing import sharing
from ahb.tables.columns import Column
from ahb.tables.levels import find_levels, level_key
from ahb.tables.names import column_named, index_levels

FEWEST_PER_ARM = 2
PLAINLY_SHARED = 0.5  # an intraclass correlation
_MOSTLY = 0.7  # of the rows; a school's size ties with another's now and then
_PLACEHOLDER = re.compile(r"0+|-\d*|9{3,}|[.?]|n/?a|nan|null|none|unknown|missing")
_PLACEHOLDERS_LEAD = 5  # times the next largest group


def cluster_cells(table: pd.DataFrame, name: str) -> pd.Series:
    """A column, or a level of the index."""
    levels = index_levels(table)
    return column_named(levels if name in levels else table, name)


def cluster_codes(cells: pd.Series, positions: np.ndarray) -> np.ndarray:
    """In the order of the cells' values. A blank is -1, as is a far too common 0 or "unknown"."""
    levels = find_levels(Column(cells, positions).cells)
    if len(levels) > 1:
        (value, most), (_, second) = levels.commonest(2)
        if most >= _PLACEHOLDERS_LEAD * second and _PLACEHOLDER.fullmatch(level_key(value)):
            return np.where(levels.codes == np.argmax(levels.counts), -1, levels.codes)
    return levels.codes


def numbered(codes: np.ndarray) -> np.ndarray:
    """From 0 as they first appear, so that their names do not matter. A blank stands alone."""
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def cluster_sums(values: np.ndarray, clusters: np.ndarray | None) -> np.ndarray:
    return values if clusters is None else np.bincount(clusters, values)


def cluster_variance(influence: np.ndarray, clusters: np.ndarray | None) -> float:
    """Of a sum whose terms are independent between clusters, and not within one."""
    return float((cluster_sums(influence, clusters) ** 2).sum())


def count_clusters(clusters: np.ndarray | None) -> int:
    return 0 if clusters is None else len(pd.unique(clusters))


def clusters_by_arm(clusters: np.ndarray, t: np.ndarray) -> tuple[int, int]:
    return count_clusters(clusters[t]), count_clusters(clusters[~t])


def assigned_by(groups: np.ndarray, t: np.ndarray) -> bool:
    """Whether most groups are wholly in one arm, so that their rows cannot match each other."""
    share = (np.bincount(groups, t) / np.maximum(np.bincount(groups), 1))[groups]
    in_one_arm = np.isin(share, (0, 1)).mean() >= _MOSTLY
    return bool(in_one_arm and sharing(1.0 * t, groups).correlation >= PLAINLY_SHARED)
