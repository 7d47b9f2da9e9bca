"""What a report of aggregates may say: nothing that rests on only a few people."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ahb.diagnostics.results import Stability
from ahb.fit.fit import Fit
from ahb.matching.matching import effective_size
from ahb.memo import per_fit, same_numbers
from ahb.pool import Pool
from ahb.roles import Roles, key_of_level
from ahb.study.cluster_search import MANY_GROUPS
from ahb.study.clusters import cluster_codes, numbered
from ahb.study.naming import names_a_person, names_a_place
from ahb.tables.covariate import MICROSECONDS_PER_DAY, Covariate

FEWEST_PEOPLE = 10
# In place of a subgroup's own reason for having only counts, which can tell of its outcomes.
TOO_LITTLE = "Too little data for an interval."
_MOST_ROWS_OF_A_PERSON = 15  # in the median cluster, if its name does not say what it is
_MOST_CELLS = 24
_DAYS_TO_ROUND_TO_MONTHS = 730
_FAILED_RERUN = " gave no estimate."


@per_fit
def fewest_rows(fit: Fit) -> int:
    """So many rows hold `FEWEST_PEOPLE` people, even where a person has several."""
    study, people = fit.study, [np.ones(FEWEST_PEOPLE, int)]
    for label, cells in fit.table.items():
        if (is_id := str(label) == study.roles.id_column) or names_a_person(str(label)):
            sizes = np.bincount(numbered(cluster_codes(cells, study.positions)))
            people += [sizes] if is_id or len(sizes) >= MANY_GROUPS else []
    if study.clusters is not None and not names_a_place(name := str(study.roles.cluster)):
        sizes = np.unique(study.clusters, return_counts=True)[1]
        people += [sizes] * bool(names_a_person(name) or np.median(sizes) <= _MOST_ROWS_OF_A_PERSON)
    return 1 + max(int(np.sort(sizes)[1 - FEWEST_PEOPLE :].sum()) for sizes in people)


def without_names(fit: Fit, fewest: int) -> Fit:
    """The same numbers, without the user's table, its units' IDs or the names of rare levels.

    The aggregate sections see only this, so no sentence or figure of theirs can hold those.
    """
    study = fit.study
    covariates = tuple(
        _without_rare_levels(c, study.values(c.name), fewest) for c in study.covariates
    )
    blank = pd.DataFrame(index=pd.RangeIndex(len(fit.table)))
    roles = _without_rare_pooled_levels(fit, fewest)
    study = replace(study, roles=roles, covariates=covariates)
    return same_numbers(fit, replace(fit, table=blank, study=study))


def _without_rare_pooled_levels(fit: Fit, fewest: int) -> Roles:
    """An arm of "all the rest" holds levels that nobody chose to name."""
    roles = fit.study.roles
    if not roles.pools_levels:
        return roles
    column, codes = fit.study.treatment_column(fit.table)
    shown = dict(
        zip(column.levels, _without_rare_levels(column, codes, fewest).levels, strict=True)
    )
    for name in ("treated", "control"):
        if isinstance(pool := getattr(roles, name), Pool):
            hidden = Pool(
                sorted((shown[str(level)] for level in pool), key=lambda e: e not in shown)
            )
            label = roles.labels.get(key_of_level(roles.treatment, pool), "")
            changes: dict[str, Any] = {name: hidden}
            labels = {**roles.labels, key_of_level(roles.treatment, hidden): label}
            roles = replace(roles, labels=labels, **changes)
    return roles


def _without_rare_levels(covariate: Covariate, codes: np.ndarray, fewest: int) -> Covariate:
    if covariate.kind != "category":
        return covariate
    counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=len(covariate.levels))
    rare = counts < fewest
    levels = (
        f"(rare level {number})" if is_rare else level
        for level, is_rare, number in zip(covariate.levels, rare, np.cumsum(rare), strict=True)
    )
    return replace(covariate, levels=tuple(levels))


def rerun_notes(stability: Stability) -> list[str]:
    """Without the reason why a rerun was refused: a refusal can quote the data."""
    return ["".join(note.partition(_FAILED_RERUN)[:2]) for note in stability["notes"]]


def mean_is_safe(values: np.ndarray, weights: np.ndarray, fewest: int) -> bool:
    """A mean gives people away if a few carry its weight, or if all but a few share one value."""
    used = (weights > 0) & ~np.isnan(values)
    if effective_size(weights[used]) < fewest:
        return False
    commonest = np.unique(values[used], return_counts=True)[1].max()
    return bool(used.sum() - commonest >= fewest)


def cut_stand_in(
    covariate: Covariate, values: np.ndarray, cut: float, fewest: int, keep_round: bool = False
) -> float | None:
    """A round mean of the values around a cut point that only a few rows have. Otherwise None.

    `keep_round` is for a number that was typed or rounded, and so is no row's own.
    """
    ordered, is_date = np.sort(values[~np.isnan(values)]), covariate.kind == "date"
    unit = MICROSECONDS_PER_DAY if is_date else 0
    sharing = np.sum(ordered // unit == cut // unit if is_date else ordered == cut)
    if not 0 < sharing < fewest:
        return None
    start = max(int(ordered.searchsorted(cut)) - fewest // 2, 0)
    mean = float(ordered[start : start + fewest].mean())
    spread = np.ptp(np.quantile(np.unique(ordered), (0.1, 0.9))) or 1.0
    if is_date:
        if keep_round and pd.Timestamp(int(cut), unit="us").is_month_end:
            return None
        period = "M" if spread > _DAYS_TO_ROUND_TO_MONTHS * unit else "D"
        rounded = np.datetime64(int(mean), "us").astype(f"M8[{period}]")
        return float(rounded.astype("M8[us]").astype(np.int64))
    decimals = 1 - int(np.floor(np.log10(spread)))
    return None if keep_round and round(cut, decimals) == cut else round(mean, decimals) + 0.0


class Bar(NamedTuple):
    low: float
    high: float
    rows: np.ndarray  # a mask


def round_edges(values: np.ndarray, fewest: int) -> np.ndarray | None:
    """Even steps at round numbers, which the most extreme values do not move."""
    if len(values) < 2 * fewest:
        return None
    low, high = np.sort(values)[[fewest - 1, -fewest]]
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        return None
    least = (high - low) / min(_MOST_CELLS, len(values) / fewest)
    power = 10.0 ** np.floor(np.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least)
    return step * np.arange(np.floor(low / step), np.floor(high / step) + 2)


def full_bars(values: np.ndarray, among: np.ndarray, edges: np.ndarray, fewest: int) -> list[Bar]:
    """Cells, joined until each bar holds enough people. The end cells take what lies beyond.

    `among` is a mask, or one for each of several groups, which all need enough in every bar.
    """
    groups = np.atleast_2d(among)
    cells = np.clip(np.searchsorted(edges, values, "right") - 1, 0, len(edges) - 2)
    if groups.sum(axis=1).min() < fewest:
        return []
    ends = [np.sort(cells[group])[[fewest - 1, -fewest]] for group in groups]
    first, last = int(np.min(ends)), int(np.max(ends))
    cells, anyone = np.clip(cells, first, last), groups.any(axis=0)
    counts = np.transpose([np.bincount(cells[group], minlength=len(edges) - 1) for group in groups])
    cuts = [first]
    for cut in range(first + 1, last + 1):
        if min(*counts[cuts[-1] : cut].sum(axis=0), *counts[cut:].sum(axis=0)) >= fewest:
            cuts.append(cut)
    return [
        Bar(float(edges[start]), float(edges[end]), anyone & (start <= cells) & (cells < end))
        for start, end in zip(cuts, [*cuts[1:], last + 1], strict=True)
    ]
