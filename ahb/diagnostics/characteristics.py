"""The numbers of Table 1: each covariate in each arm, before and after matching."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ahb.diagnostics.balance import fit_terms
from ahb.errors import InputError, require_name
from ahb.fit.fit import Fit
from ahb.matching.smd import Term, smd_denominator
from ahb.memo import per_fit
from ahb.tables.levels import is_no, is_yes, level_key
from ahb.tables.names import column_named

STAGES = ("before", "after")
QUARTILES = (0.25, 0.5, 0.75)
LARGEST_SYMMETRIC_SKEWNESS = 1.0

# The numbers that get a median: the skewed ones (None), all or none, or those that are named.
Medians = bool | tuple[str, ...] | None
Kind = Literal["mean", "median", "yes", "level", "missing"]


class Sample(NamedTuple):
    """One arm at one stage: a column of the table."""

    stage: str
    treated: bool
    rows: np.ndarray  # those with a weight
    weights: np.ndarray  # theirs

    @property
    def is_weighted(self) -> bool:
        return not np.allclose(self.weights, 1)

    def observed(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Its values that are not missing, and their weights."""
        own = values[self.rows]
        seen = ~np.isnan(own)
        return (own, self.weights) if seen.all() else (own[seen], self.weights[seen])


class Summary(NamedTuple):
    """NaN is what does not apply."""

    total: float = np.nan  # the weighted count
    share: float = np.nan  # of the whole sample, the missing included
    mean: float = np.nan
    sd: float = np.nan
    q1: float = np.nan
    median: float = np.nan
    q3: float = np.nan


@dataclass(frozen=True)
class Line:
    covariate: str
    kind: Kind
    level: str  # empty unless that is its kind
    summaries: tuple[Summary | None, ...]  # for each of `samples`; None where withheld
    smds: tuple[float, ...]  # for each of `STAGES`


# Changes a line, given the values behind it: a number's own, or 1 for the rows that are counted.
Screen = Callable[[Line, np.ndarray], Line]
_Described = tuple[Line, np.ndarray]


@per_fit
def samples(fit: Fit) -> tuple[Sample, ...]:
    """Before matching an arm's weights add up to its rows, and after it to the matched units."""
    found = []
    for stage, weights in zip(STAGES, (fit.study.sample_weights, fit.weights), strict=True):
        for arm in (True, False):
            rows = np.flatnonzero((fit.study.t == arm) & (weights > 0))
            total = len(rows) if stage == "before" else len(fit.focal)
            found.append(Sample(stage, arm, rows, weights[rows] * (total / weights[rows].sum())))
    return tuple(found)


def checked_medians(fit: Fit, medians: object) -> Medians:
    if medians is None or isinstance(medians, bool | np.bool_):
        return None if medians is None else bool(medians)
    several = isinstance(medians, Iterable) and not isinstance(medians, str)
    names = tuple(map(str, medians if several else [medians]))  # type: ignore[call-overload]
    for name in names:
        require_name(name, fit.study.roles.covariates, "covariate")
        if fit.study.covariate(name).kind != "date" and name not in quantities(fit):
            raise InputError(f'"{name}" is counted by its levels, so it has no median.')
    return names


@per_fit
def quantities(fit: Fit) -> tuple[str, ...]:
    """The numbers that are not two codes, in the user's order."""
    study = fit.study
    numbers = (name for name in study.roles.covariates if study.covariate(name).kind == "number")
    return tuple(name for name in numbers if _codes(study.values(name)) is None)


@per_fit
def skewed(fit: Fit) -> tuple[str, ...]:
    return tuple(name for name in quantities(fit) if _is_skewed(fit.study.values(name)))


def characteristics(
    fit: Fit, terms: Iterable[Term], medians: Medians = None, screen: Screen | None = None
) -> list[Line]:
    """The lines for the terms of a balance table, whose SMDs they share."""
    if not isinstance(medians, tuple):
        medians = skewed(fit) if medians is None else quantities(fit) if medians else ()
    lines: list[Line] = []
    for name, own in groupby(terms, lambda term: term.covariate):
        if name is not None:
            found = (pair for term in own for pair in _lines(fit, name, term, name in medians))
            shown = [screen(line, values) if screen else line for line, values in found]
            lines += _in_order(fit, name, shown)
    return lines


@per_fit
def exact_lines(fit: Fit, medians: Medians) -> list[Line]:
    return characteristics(fit, fit_terms(fit), medians)


def weighted_quantiles(
    ordered: np.ndarray, weights: np.ndarray, shares: Iterable[float]
) -> np.ndarray:
    """The first value at which the weight reaches a share, or midway to the next if exactly.

    That is the rule of Stata and SAS, and `qrule="school"` in R's survey.
    """
    reached, wanted = np.cumsum(weights) / weights.sum(), np.array([*shares])
    low, high = (ordered[np.searchsorted(reached, wanted + by)] for by in (-1e-10, 1e-10))
    return (low + high) / 2


def _lines(fit: Fit, name: str, term: Term, median: bool) -> Iterator[_Described]:
    covariate, values = fit.study.covariate(name), np.ascontiguousarray(term.values)
    smds = _smds(fit, values)

    def counted(kind: Kind, level: str, marks: np.ndarray, sign: int = 1) -> Iterator[_Described]:
        counts = [(float(s.weights @ (marks[s.rows] == 1)), s.weights.sum()) for s in samples(fit)]
        summaries = tuple(Summary(count, float(count / total)) for count, total in counts)
        yield Line(name, kind, level, summaries, tuple(sign * smd for smd in smds)), marks

    if term.kind == "missing":
        yield from counted("missing", "", values)
    elif term.kind == "level":
        level, levels = term.name.removeprefix(f"{name}: "), covariate.levels
        is_yes_or_no = len(levels) == 2 and is_no(levels[0]) and is_yes(levels[1])
        codes = fit.study.values(name)
        if is_yes_or_no and level == str(levels[1]):
            yield from counted("yes", "", codes)
        elif not (is_yes_or_no and level == str(levels[0])):
            # The balance table has only the second of two levels.
            if (pair := _codes(codes)) and not np.isnan(codes).any() and not values.all():
                yield from counted("level", str(levels[pair[0]]), 1 - values, -1)
            yield from counted("level", level, values)
    elif term.kind == "date" or name in quantities(fit):
        kind: Kind = "median" if median or term.kind == "date" else "mean"
        summaries = tuple(_summary(*each.observed(values), kind) for each in samples(fit))
        yield Line(name, kind, "", summaries, smds), values
    else:
        low, high = _codes(values) or (0, 1)
        marks = (values - low) / (high - low)
        if (low, high) != (0, 1):
            yield from counted("level", str(low), 1 - marks, -1)
            yield from counted("level", str(high), marks)
        else:
            yield from counted("yes", "", marks)


def _codes(values: np.ndarray) -> tuple[int, int] | None:
    """The two whole numbers that a column holds, if it holds nothing else."""
    seen = values[~np.isnan(values)]
    low, high = (seen.min(), seen.max()) if len(seen) else (0.0, 1.0)
    if low == high:
        return (0, 1) if low in (0, 1) else None
    if low % 1 or high % 1 or not ((seen == low) | (seen == high)).all():
        return None
    return int(low), int(high)


def _is_skewed(values: np.ndarray) -> bool:
    seen = values[~np.isnan(values)]
    if not np.ptp(seen):
        return False
    z = (seen - seen.mean()) / seen.std()
    return bool(abs((z * z) @ z) / len(z) > LARGEST_SYMMETRIC_SKEWNESS)


def _summary(values: np.ndarray, weights: np.ndarray, kind: Kind) -> Summary:
    """The variance is that of R's `svyvar`, which at equal weights divides by n - 1."""
    if not (n := len(values)):
        return Summary()
    shares = weights / weights.sum()
    mean = float(shares @ values)
    sd = float(np.sqrt(shares @ (values - mean) ** 2 * n / (n - 1))) if n > 1 else np.nan
    if kind != "median":
        return Summary(mean=mean, sd=sd)
    order = np.argsort(values)
    q1, median, q3 = weighted_quantiles(values[order], weights[order], QUARTILES).tolist()
    return Summary(mean=mean, sd=sd, q1=q1, median=median, q3=q3)


def _smds(fit: Fit, values: np.ndarray) -> tuple[float, ...]:
    study, seen = fit.study, ~np.isnan(values)
    parts = [each.observed(values) for each in samples(fit)]
    means = np.array([w @ own / w.sum() if len(own) else np.nan for own, w in parts])
    gaps = means[::2] - means[1::2]
    if np.isnan(gaps[0]):
        return tuple(gaps.tolist())
    weights = study.sample_weights[seen]
    spread = smd_denominator(values[seen], study.t[seen], study.estimand, weights)
    return tuple((gaps / spread if spread else gaps * 0).tolist())


def _in_order(fit: Fit, name: str, lines: list[Line]) -> list[Line]:
    """Levels in the table's own order if it has one, then any pool, then the missing."""
    levels, dtype = fit.study.covariate(name).levels, column_named(fit.table, name).dtype
    if not levels:
        return lines
    listed = dtype.categories.tolist() if isinstance(dtype, pd.CategoricalDtype) else ()
    places = {key: k for k, key in enumerate(dict.fromkeys(map(level_key, (*listed, *levels))))}
    own = {str(level): places[level_key(level)] for level in levels}
    if any(line.kind == "level" for line in lines):
        # Beside a pool of the rest, "yes" is a level like any other.
        yes = str(levels[-1])
        lines = [replace(x, kind="level", level=yes) if x.kind == "yes" else x for x in lines]
    return sorted(lines, key=lambda line: (line.kind == "missing", own.get(line.level, np.inf)))
