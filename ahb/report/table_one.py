"""Table 1 in words and formatted numbers."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from ahb.amounts import Amounts, number_text
from ahb.diagnostics.characteristics import (
    STAGES,
    Line,
    Medians,
    Sample,
    Summary,
    exact_lines,
    samples,
)
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.matching.matching import effective_size
from ahb.memo import per_fit
from ahb.report.disclosure import fewest_rows
from ahb.report.printed import ABSENT, WITHHELD, PrintedTable, Row
from ahb.report.withholding import hides_smds, is_pool, safe_lines, unnamed
from ahb.roles import key_of_level
from ahb.study.estimand import ARM_NAMES, ARM_NOUNS
from ahb.tables.covariate import MICROSECONDS_PER_DAY, Covariate
from ahb.tables.labels import column_labels
from ahb.tables.levels import is_yes
from ahb.wording.text import arm_titles, column_label, gap_text, isolated

_DETAILS = {"mean": "mean (SD)", "median": "median (IQR)", "yes": "n (%)", "missing": "Missing"}
_MOST_DECIMALS = 8


def table_one(fit: Fit, medians: Medians = None, small_groups: bool = False) -> PrintedTable:
    """Without `small_groups` it follows the report's rules, and can be handed on."""
    lines = (exact_lines if small_groups else safe_lines)(fit, medians)
    rows = [*_size_rows(samples(fit))]
    for _, own in groupby(lines, lambda line: line.covariate):
        rows += _covariate_rows(fit, [*own])
    named = fit if small_groups else unnamed(fit)
    titles = (*arm_titles(named).values(), "SMD")
    return PrintedTable(
        "Table 1",
        "Characteristics before and after matching",
        "Characteristic",
        tuple((f"{stage.capitalize()} matching", title) for stage in STAGES for title in titles),
        tuple(rows),
        (*_notes(named, lines), *(() if small_groups else _protection_notes(fit, lines))),
    )


def table_one_numbers(fit: Fit, medians: Medians = None) -> pd.DataFrame:
    """Raw names and every digit: a row for each covariate, level and statistic."""
    columns = samples(fit)
    blank = (np.nan,) * len(STAGES)
    records = [("", "", name, *values, *blank) for name, values in _sizes(columns).items()]
    for line in exact_lines(fit, medians):
        fields = {"mean": ("mean", "sd"), "median": ("mean", "sd", "q1", "median", "q3")}
        for field in fields.get(line.kind, ("total", "share")):
            values = (getattr(summary, field) for summary in line.summaries)
            smds = line.smds if field in ("mean", "share") else blank
            name = "missing_" * (line.kind == "missing") + field.replace("total", "count")
            records.append((line.covariate, line.level, name, *values, *smds))
    keys = ["covariate", "level", "statistic"]
    arms = [f"{'treated' if each.treated else 'control'}_{each.stage}" for each in columns]
    frame = pd.DataFrame(records, columns=[*keys, *arms, *(f"smd_{stage}" for stage in STAGES)])
    return frame[[*keys, *arms[:2], "smd_before", *arms[2:], "smd_after"]]


def _sizes(columns: tuple[Sample, ...]) -> dict[str, list[float]]:
    return {
        "rows": [len(each.rows) for each in columns],
        "weighted_total": [each.weights.sum() for each in columns],
        "effective_size": [effective_size(each.weights) for each in columns],
    }


def _size_rows(columns: tuple[Sample, ...]) -> Iterator[Row]:
    for name, sizes in _sizes(columns).items():
        if name == "rows" or any(each.is_weighted for each in columns):
            texts = [f"{size:,.0f}" for size in sizes]
            yield Row(name.replace("_", " ").capitalize(), "", (*texts[:2], "", *texts[2:], ""))


def _covariate_rows(fit: Fit, lines: list[Line]) -> Iterator[Row]:
    name = lines[0].covariate
    subject, has_heading = (
        column_label(fit, name),
        bool(lines[0].level) or lines[0].kind == "missing",
    )
    if has_heading:
        yield Row(subject, "n (%)")
    for place, line in enumerate(lines):
        detail = _detail(fit, line)
        if line.kind == "missing" and not has_heading:
            detail += ", n (%)"
        texts = _texts(fit, line)
        before, after = map(_smd_bound if hides_smds(line) else _smd_text, line.smds)
        cells = (*texts[:2], before, *texts[2:], after)
        over = abs(line.smds[-1]) > WORST_GOOD_SMD
        yield Row(subject, detail, cells, has_heading or place > 0, over)


def _detail(fit: Fit, line: Line) -> str:
    """A column may have kept its codes, and its file may say that 1 is "Female"."""
    code = 1 if line.kind == "yes" else line.level
    label = _table_labels(fit).get(key_of_level(line.covariate, code))
    if line.kind == "yes" and label and not is_yes(label):
        return f"{isolated(label)}, n (%)"
    return _DETAILS.get(line.kind) or isolated(label or line.level) or "n (%)"


@per_fit
def _table_labels(fit: Fit) -> dict[str, str]:
    return column_labels(fit.table)


def _texts(fit: Fit, line: Line) -> list[str]:
    covariate = fit.study.covariate(line.covariate)
    show = _amounts(covariate, line) if line.kind in ("mean", "median") else None

    def value(number: float) -> str:
        if covariate.kind == "date":
            return str(pd.Timestamp(int(number), unit="us").date())
        return show(number) if show else number_text(number).replace("-", "−")

    def text(summary: Summary | None, weighted: bool) -> str:
        if summary is None:
            return WITHHELD
        if not np.isnan(summary.total):
            return f"{summary.total:,.{int(weighted)}f} ({100 * summary.share:.1f})"
        if np.isnan(summary.mean):
            return ABSENT
        if line.kind == "median":
            return f"{value(summary.median)} ({value(summary.q1)} to {value(summary.q3)})"
        if np.isnan(summary.sd):
            return f"{value(summary.mean)} ({ABSENT})"
        days = f"{summary.sd / MICROSECONDS_PER_DAY:,.0f} days"
        return f"{value(summary.mean)} ({days if covariate.kind == 'date' else value(summary.sd)})"

    return [*map(text, line.summaries, _weighted(fit))]


@per_fit
def _weighted(fit: Fit) -> list[bool]:
    return [each.is_weighted for each in samples(fit)]


def _amounts(covariate: Covariate, line: Line) -> Amounts | None:
    """To a hundredth of an SD or so, which shows any difference that matters.

    Quartiles get no more decimals than they need.
    """
    shown = [each for each in line.summaries if each]
    spread = max((each.sd for each in shown if each.sd > 0), default=0.0)
    if covariate.amounts is None or spread <= 1e-9 * max((abs(s.mean) for s in shown), default=0):
        return covariate.amounts
    quartiles = np.array([(s.q1, s.median, s.q3) for s in shown if not np.isnan(s.median)])
    if line.kind == "median":
        spread = np.ptp(quartiles) or spread
    decimals = max(0, 2 - int(np.floor(np.log10(3 * spread))))
    if line.kind == "median":
        exact = (d for d in range(decimals) if np.allclose(quartiles.round(d), quartiles, 2e-7, 0))
        decimals = min(next(exact, decimals), covariate.amounts.decimals + 1)
    return replace(covariate.amounts, decimals=decimals) if decimals <= _MOST_DECIMALS else None


def _smd_text(smd: float) -> str:
    return ABSENT if np.isnan(smd) else f"{smd:z.2f}".replace("-", "−")


def _smd_bound(smd: float) -> str:
    return ABSENT if np.isnan(smd) else gap_text(abs(smd), as_bound=True)


def _notes(fit: Fit, lines: list[Line]) -> Iterator[str]:
    study, kinds = fit.study, {line.kind for line in lines}
    if plain := [arm for arm in (True, False) if study.arm_name(arm) == ARM_NAMES[arm]]:
        column, words = column_label(fit, study.roles.treatment), study.roles.arm_words
        yield " ".join(f"The {ARM_NOUNS[a]} have {column} = {isolated(words(a))}." for a in plain)
    terms = ["SD, standard deviation"] * ("mean" in kinds)
    terms += ["IQR, interquartile range (first to third quartile)"] * ("median" in kinds)
    spread = "pooled over the arms"
    if not study.estimand.covers_both_arms:
        spread = f"of the {study.estimand.noun}"
    terms.append(
        "SMD, standardised mean difference: the first arm's mean or share less the second's, over "
        f"the standard deviation {spread} before matching. Up to {WORST_GOOD_SMD} either way is "
        "usually taken as balanced."
    )
    ones = " For a covariate on one line, n counts those with 1 or yes." * ("yes" in kinds)
    yield "; ".join(terms) + ones
    if any(_weighted(fit)):
        yield _weights_note(fit)
    if "missing" in kinds:
        yield (
            "Percentages are of the whole arm, the missing included. A numeric covariate's other "
            "figures, and its SMD, are of the rows that have it."
        )
    if lost := len(fit.trimmed) + len(fit.unmatched):
        after = ", and after it only as the matches of others" * study.estimand.covers_both_arms
        after = after or " only"
        yield f"Units that were trimmed or unmatched ({lost:,}) count before matching{after}."


def _weights_note(fit: Fit) -> str:
    column = fit.study.roles.sample_weight
    opening = "After matching, each row counts by its weight in the match."
    if column is not None:
        opening = (
            f"Before matching, each row counts by its sampling weight ({column_label(fit, column)})"
            ", scaled to add up to the arm's rows. After it, each counts by its weight in the "
            "match, which includes the sampling weight."
        )
    return (
        f"{opening} A count with a decimal is a weighted count: the sum of such weights, out of "
        "the weighted total, and not a number of people. Rows are those with any weight, and the "
        "effective size (Kish's) is the number of equally weighted rows that would be as precise."
    )


def _protection_notes(fit: Fit, lines: list[Line]) -> Iterator[str]:
    fewest, rules = fewest_rows(fit), []
    if any(map(is_pool, lines)):
        rules.append(f"A level with fewer than {fewest} rows in an arm is pooled with others.")
    if any(None in line.summaries for line in lines):
        rules.append(
            f"A figure is {WITHHELD} if it rests on fewer than {fewest} rows, or if all but so "
            "few share one value, and so is any figure that would give it away."
        )
    if any(map(hides_smds, lines)):
        rules.append("Beside withheld counts, only a bound on the largest absolute SMD is given.")
    if any(line.kind == "median" and any(line.summaries) for line in lines):
        rules.append(
            f"A median or quartile that fewer than {fewest} rows share is given as the mean of "
            f"the {fewest} values around it."
        )
    if rules:
        yield f"To protect individuals: {' '.join(rules)}"
