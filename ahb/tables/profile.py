"""What the preview shows of each column, judged exactly as a study would judge it."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ahb.errors import InputError
from ahb.findings import Finding
from ahb.roles import Level
from ahb.tables.columns import Column
from ahb.tables.covariate import encode_covariate
from ahb.tables.levels import names_censoring, plain
from ahb.tables.names import column_named, require_frame
from ahb.tables.notation import Kind

BINS = 20
TOP_LEVELS = 8
LEVELS_OFFERED = 50
_MISSING_CODE = re.compile(r"-[7-9]|-?(9[89]|99+[5-9]|777+|888+)|-(77|88|9[5-7])")


@dataclass(frozen=True)
class ColumnProfile:
    """Numbers and dates have a histogram. Categories, and unusable columns, have levels."""

    name: str
    kind: Kind
    missing: int
    distinct: int
    bin_counts: tuple[int, ...] = ()
    low: float | str | None = None  # a date is ISO text
    high: float | str | None = None
    top_levels: tuple[tuple[Level, int], ...] = ()  # commonest first
    finding: Finding | None = None

    @property
    def unusable(self) -> bool:
        """Whether the column cannot be a covariate as it is."""
        return self.finding is not None and self.finding.level == "problem"


@dataclass(frozen=True)
class LevelChoice:
    """What a picker of the treated level, or of the outcome's event, offers."""

    levels: tuple[tuple[Level, int], ...]  # with their counts, commonest first; at most 50
    distinct: int
    missing: int
    treated: Level | None  # known without asking for 0/1, true/false and yes/no
    control: Level | None
    needs_question: bool


def profile_table(table: pd.DataFrame) -> list[ColumnProfile]:
    require_frame(table)
    return [profile_column(table.iloc[:, position]) for position in range(table.shape[1])]


def profile_column(cells: pd.Series) -> ColumnProfile:
    column = Column(cells)
    try:
        covariate, values = encode_covariate(column)
    except InputError as error:
        return _profile_as_typed(column, str(error))
    seen = values[~np.isnan(values)]
    missing = len(values) - len(seen)
    distinct, counts = np.unique(seen, return_counts=True)
    if covariate.kind == "category":
        order = np.argsort(-counts, kind="stable")[:TOP_LEVELS]
        top = tuple((covariate.levels[code], int(counts[code])) for code in order)
        return ColumnProfile(column.name, "category", missing, len(distinct), top_levels=top)
    if not len(seen):
        return ColumnProfile(column.name, covariate.kind, missing, 0)
    edges = bin_edges(distinct, BINS, 1_000)
    is_date = covariate.kind == "date"
    low, high = (
        str(np.datetime_as_string(np.datetime64(int(end), "us"), unit="auto")) if is_date else end
        for end in distinct[[0, -1]].tolist()
    )
    return ColumnProfile(
        column.name,
        covariate.kind,
        missing,
        len(distinct),
        tuple(np.histogram(distinct, edges, weights=counts)[0].tolist()),
        low,
        high,
        finding=None if is_date else likely_missing_code(column.name, distinct, counts),
    )


def levels_of(table: pd.DataFrame, column: str) -> LevelChoice:
    levels = Column(column_named(table, column)).role_levels()
    no, yes = levels.no_and_yes() or (None, None)
    return LevelChoice(
        tuple(levels.commonest(LEVELS_OFFERED)),
        len(levels),
        int((levels.codes < 0).sum()),
        None if yes is None else levels.values[yes],
        None if no is None else levels.values[no],
        needs_question=no is None or yes is None or names_censoring(column),
    )


def likely_missing_code(name: str, distinct: np.ndarray, counts: np.ndarray) -> Finding | None:
    """Point out a -99, or a 998 and a 999, far from all other values, which come sorted."""
    for values, rows in ((distinct, counts), (distinct[::-1], counts[::-1])):
        for count, code in enumerate(values[:-2], 1):
            if not _MISSING_CODE.fullmatch(str(plain(code))):
                break
            near, far = values[count], values[-1]
            if code < 0 <= near or abs(near - code) > abs(far - near):
                codes = " or ".join(str(plain(each)) for each in values[:count])
                text = (
                    f'"{name}" has {codes} in {rows[:count].sum():,} of its rows, apart from all '
                    "its other values. If that means missing, declare it a missing code."
                )
                return Finding("data.missing_code", "caution", text, (name,))
    return None


def _profile_as_typed(column: Column, problem: str) -> ColumnProfile:
    counts = column.text().value_counts()
    top = tuple((str(value), int(count)) for value, count in counts.head(TOP_LEVELS).items())
    missing = len(column.cells) - int(counts.sum())
    finding = Finding("data.unusable", "problem", problem, (column.name,))
    return ColumnProfile(
        column.name, column.kind, missing, len(counts), top_levels=top, finding=finding
    )


def bin_edges(distinct: np.ndarray, bins: int, whole_within: float = np.inf) -> np.ndarray:
    low, high = distinct[0], distinct[-1]
    if low == high:
        return np.array([low - 0.5, high + 0.5])
    if (distinct == np.rint(distinct)).all() and high - low < whole_within:
        # Bins that hold unequal numbers of whole values would draw a comb.
        step = np.ceil((high - low + 1) / bins)
        return low - 0.5 + step * np.arange(np.ceil((high - low + 1) / step) + 1)
    return np.linspace(low, high, bins + 1)
