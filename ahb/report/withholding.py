"""Table 1 under the rules for small groups.

An SMD ties the two arms together, and after matching one arm repeats the other. So a number that
is withheld takes with it every number that would give it back.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from ahb.diagnostics.characteristics import (
    Line,
    Medians,
    Sample,
    Summary,
    characteristics,
    samples,
)
from ahb.fit.fit import Fit
from ahb.matching.smd import Term
from ahb.memo import per_fit
from ahb.report.disclosure import fewest_rows, mean_is_safe, without_names
from ahb.report.pooling import pooled_terms

# Means are rounded to about a hundredth of an SD. Over more rows, that hides one row's value.
_MOST_ROWS_TO_SUBTRACT = 200


@per_fit
def unnamed(fit: Fit) -> Fit:
    """For the words around a table, which could name a rare level."""
    return without_names(fit, fewest_rows(fit))


@per_fit
def safe_lines(fit: Fit, medians: Medians) -> list[Line]:
    """A category with no level to show becomes one line, which names none."""
    fewest = fewest_rows(fit)
    screen = partial(_screened, samples(fit), _left_out(fit), fewest)
    lines, safe = characteristics(fit, pooled_terms(fit, fewest), medians, screen), []
    for name, own in groupby(lines, lambda line: line.covariate):
        safe += _together([*own], fit.study.covariate(name).kind == "category")
    return safe


def hides_smds(line: Line) -> bool:
    """Few pairs of small counts fit one SMD, so it would give them away."""
    return line.kind not in ("mean", "median") and not _shown(line)


def is_pool(line: Line) -> bool:
    return line.level.endswith("(pooled)")


def shown_terms(fit: Fit, lines: Sequence[Line]) -> Iterator[Term]:
    """The scores, and the terms that Table 1 gives an SMD for."""
    shown = {(line.covariate, line.kind == "missing") for line in lines if not hides_smds(line)}
    for term in pooled_terms(fit, fewest_rows(fit)):
        if term.covariate is None or (term.covariate, term.kind == "missing") in shown:
            yield term


def loses_a_few(fit: Fit, fewest: int, counts: bool) -> bool:
    """Whether an arm's figure before matching, less that after it, would describe a few rows."""
    is_exact = counts or _is_small(samples(fit))
    return is_exact and any(len(rows) < fewest for rows in _left_out(fit))


def _is_small(columns: tuple[Sample, ...]) -> bool:
    return min(len(each.rows) for each in columns[:2]) <= _MOST_ROWS_TO_SUBTRACT


def _left_out(fit: Fit) -> list[np.ndarray]:
    """For each arm that keeps its weights in matching, the rows that it loses."""
    lost = []
    for before, after in zip(samples(fit)[:2], samples(fit)[2:], strict=True):
        ratios = after.weights / fit.study.sample_weights[after.rows]
        if len(after.rows) < len(before.rows) and np.allclose(ratios, ratios[0]):
            lost.append(np.setdiff1d(before.rows, after.rows))
    return lost


def _screened(
    columns: tuple[Sample, ...], lost: list[np.ndarray], fewest: int, line: Line, values: np.ndarray
) -> Line:
    safe = [mean_is_safe(values[each.rows], each.weights, fewest) for each in columns]
    if line.kind in ("mean", "median"):
        counts = [np.count_nonzero(~np.isnan(values[rows])) for rows in lost if _is_small(columns)]
    else:
        counts = [
            count for rows in lost for count in np.unique(values[rows], return_counts=True)[1]
        ]
    # Before less after would describe the few who were left out.
    after_is_safe = all(safe[2:]) and not any(0 < count < fewest for count in counts)
    line = _first(line, 0 if not all(safe[:2]) else 4 if after_is_safe else 2)
    if line.kind != "median":
        return line
    pairs = zip(columns, line.summaries, strict=True)
    smoothed = tuple(s and _smoothed(s, each.observed(values)[0], fewest) for each, s in pairs)
    if smoothed.count(None) > line.summaries.count(None):
        return replace(line, kind="mean")
    return replace(line, summaries=smoothed)


def _smoothed(summary: Summary, values: np.ndarray, fewest: int) -> Summary | None:
    """A quartile is one row's value. Unless enough rows share it, their neighbours' mean stands in.

    None if one lies among the most extreme rows.
    """
    ordered, quartiles = np.sort(values), []
    for value in (summary.q1, summary.median, summary.q3):
        first, last = ordered.searchsorted(value, "left"), ordered.searchsorted(value, "right")
        if min(last, len(ordered) - first) < fewest:
            return None
        start = (first + last - fewest) // 2
        is_shared = last - first >= fewest
        quartiles.append(value if is_shared else float(ordered[start : start + fewest].mean()))
    q1, median, q3 = sorted(quartiles)
    return summary._replace(q1=q1, median=median, q3=q3)


def _together(lines: list[Line], is_category: bool) -> list[Line]:
    """Counts that add up to the arm's total are shown at a stage only if all of them can be.

    The upper of two codes can stand alone, since it leaves the lower and the missing as a pool.
    """
    shown = min(map(_shown, lines))
    if lines[0].kind in ("mean", "median"):
        return [lines[0], *(_first(line, shown) for line in lines[1:])]
    upper = None if is_category or len(lines) < 2 or lines[-1].kind != "missing" else lines[-2]
    lines = [line if line is upper else _first(line, shown) for line in lines]
    if any(map(_shown, lines)) or (len(lines) == 1 and not lines[0].level):
        return lines
    widest = np.fmax.reduce(np.abs([line.smds for line in lines]))
    return [replace(lines[0], kind="level", level="", smds=tuple(widest.tolist()))]


def _shown(line: Line) -> int:
    return sum(each is not None for each in line.summaries)


def _first(line: Line, count: int) -> Line:
    kept = line.summaries[:count]
    return replace(line, summaries=(*kept, *[None] * (len(line.summaries) - count)))
