"""The table of effects: each outcome, unmatched and matched."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ahb.amounts import Amounts
from ahb.diagnostics.outcome_records import OutcomeRecord
from ahb.effects.estimate import Effect
from ahb.effects.survival import HazardRatio, RestrictedMean, estimate_survival
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.follow_up import STATUSES, statuses
from ahb.memo import per_fit
from ahb.report.disclosure import fewest_rows
from ahb.report.printed import ABSENT, WITHHELD, PrintedTable, Row
from ahb.report.withholding import loses_a_few, unnamed
from ahb.wording.outcomes import NOT_ADJUSTED, OutcomeLine, outcome_lines
from ahb.wording.sentences import POINTS, ratio_interval
from ahb.wording.text import arm_titles, column_label

_Triple = tuple[float, float, float]
_NONE: _Triple = (np.nan, np.nan, np.nan)


class Contrast(NamedTuple):
    """One measure of one outcome. NaN is what does not apply."""

    measure: str  # "mean", "risk", "restricted mean" or "hazard"
    stage: str  # "unmatched" or "matched"
    treated: float
    control: float
    difference: _Triple  # with the ends of its interval
    ratio: _Triple = _NONE


def effects_table(
    fit: Fit, further: Sequence[OutcomeRecord], small_groups: bool = False
) -> PrintedTable:
    """Without `small_groups` it follows the report's rules, and can be handed on."""
    lines, fewest = outcome_lines(fit, further), 0 if small_groups else fewest_rows(fit)
    rows = [row for line in lines for row in _outcome_rows(fit, line, fewest)]
    named = fit if small_groups else unnamed(fit)
    titles = [*arm_titles(named).values(), "Difference (95% interval)", "Ratio (95% interval)"]
    width = len(titles) - all(line.kind == "quantity" for line in lines)
    is_withheld = any(WITHHELD in row.cells for row in rows)
    return PrintedTable(
        "Table 2",
        f"Effects among {fit.population}",
        "Outcome",
        tuple(("", title) for title in titles[:width]),
        tuple(row._replace(cells=row.cells[:width]) for row in rows),
        (*_notes(named, lines, fewest), *[_protection_note(fewest)] * is_withheld),
    )


def effects_numbers(fit: Fit, further: Sequence[OutcomeRecord]) -> pd.DataFrame:
    """Raw names and every digit, with risks as shares."""
    records = [
        (line.column, line.horizon or np.nan, *each[:4], *each.difference, *each.ratio)
        for line in outcome_lines(fit, further)
        for each in _contrasts(fit, line)
    ]
    ends = ["estimate", "low", "high", "ratio", "ratio_low", "ratio_high"]
    return pd.DataFrame(records, columns=["outcome", "horizon", *Contrast._fields[:4], *ends])


def _contrasts(fit: Fit, line: OutcomeLine) -> Iterator[Contrast]:
    measure, control = "mean" if line.kind == "quantity" else "risk", line.unmatched_control_mean
    means = np.array([control + line.unmatched.estimate, control])
    means = means if measure == "mean" else means.clip(0, 1)
    yield Contrast(measure, "unmatched", means[0], means[1], *_effects(line.unmatched))
    yield Contrast(measure, "matched", line.treated_mean, line.control_mean, *_effects(line.effect))
    if line.kind != "time to event":
        return
    unmatched = _unmatched_survival(fit) if line.is_headline else (None, None)
    stages = {"unmatched": unmatched, "matched": (line.rmst, line.hazard_ratio)}
    for stage, (rmst, _) in stages.items():
        if rmst:
            difference = rmst.estimate, rmst.low, rmst.high
            yield Contrast("restricted mean", stage, rmst.treated, rmst.control, difference)
    for stage, (_, ratio) in stages.items():
        if ratio and math.isfinite(ratio.estimate):
            ends = ratio.estimate, ratio.low, ratio.high
            yield Contrast("hazard", stage, np.nan, np.nan, _NONE, ends)


def _effects(effect: Effect) -> tuple[_Triple, _Triple]:
    ratio, low, high = np.array([effect.risk_ratio, effect.ratio_low, effect.ratio_high], float)
    return (effect.estimate, effect.low, effect.high), (ratio, low, high)


@per_fit
def _unmatched_survival(fit: Fit) -> tuple[RestrictedMean | None, HazardRatio | None]:
    try:
        found = estimate_survival(fit.study.t, fit.study.sample_weights, fit.outcome)
    except InputError:
        return None, None
    return found.rmst, found.hazard_ratio


def _outcome_rows(fit: Fit, line: OutcomeLine, fewest: int) -> Iterator[Row]:
    yield Row(line.label, "")
    hides_unmatched = loses_a_few(fit, fewest, line.kind != "quantity")
    hides_unmatched |= 0 < line.units_unmatched < fewest
    if line.is_headline:
        yield from (Row(line.label, name, cells, True) for name, cells in _counts(fit, fewest))
    is_thin = line.support < fewest
    for each in _contrasts(fit, line):
        if is_thin and each.measure == "hazard":
            continue
        show, differ = line.mean_amounts, line.amounts
        if each.measure == "restricted mean":
            show = differ = line.time_amounts
        control = each.control
        if "mean" in each.measure:  # it takes up the rounding, so that the two differ as written
            control = show.remainder(each.treated, each.difference[0])
        cells = [
            *("" if np.isnan(mean) else show(mean) for mean in (each.treated, control)),
            _difference_text(differ, *each.difference),
            _ratio_text(*each.ratio),
        ]
        if is_thin or (hides_unmatched and each.stage == "unmatched"):
            # With the difference, either arm or the ratio would give both arms away.
            kept = 2 if each.measure in ("mean", "risk") else None
            cells = [text if k == kept else text and WITHHELD for k, text in enumerate(cells)]
        measure = each.measure.capitalize() + " ratio" * (each.measure == "hazard")
        yield Row(line.label, f"{measure}, {each.stage}", tuple(cells), True)
    if is_thin and line.kind == "time to event":  # its absence would say that an arm has no event
        yield Row(line.label, "Hazard ratio", ("", "", "", WITHHELD), True)


def hides_event_counts(fit: Fit, fewest: int) -> bool:
    """Those of the rows analysed. This table's, less them, are those of the units left out."""
    is_lost = np.isin(np.arange(len(fit.study)), [*fit.trimmed, *fit.unmatched])
    parts = np.bincount(len(STATUSES) * (2 * is_lost + fit.study.t) + statuses(fit))
    is_small = ((parts > 0) & (parts < fewest)).any()
    return bool(is_small) or any(WITHHELD in cells for _, cells in _counts(fit, fewest))


def _counts(fit: Fit, fewest: int) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Of all rows, unweighted. They add up to the arm, so a small part hides the others."""
    outcome, follow_up, t = fit.outcome, fit.outcome.follow_up, fit.study.t
    if not outcome.binary:
        return

    def cells(counted: np.ndarray, *others: np.ndarray) -> tuple[str, ...]:
        least = min(part[arm].sum() for part in (counted, *others) for arm in (t, ~t))
        if least < fewest or loses_a_few(fit, fewest, counts=True):
            return WITHHELD, WITHHELD, "", ""
        return *(f"{counted[arm].sum():,} of {arm.sum():,}" for arm in (t, ~t)), "", ""

    events = follow_up.had_event if follow_up else outcome.values == 1
    yield "Events, unmatched", cells(events, ~events)
    if follow_up and (censored := follow_up.censored).any():
        yield "Censored, unmatched", cells(censored, events, ~events & ~censored)


def _difference_text(show: Amounts, estimate: float, low: float, high: float) -> str:
    if np.isnan(estimate):
        return ""
    ends = show if len(show.symbol) == 1 and not show.symbol.isalpha() else replace(show, symbol="")
    return f"{show(estimate, signed=True)} ({ends.interval(low, high)})"


def _ratio_text(estimate: float, low: float, high: float) -> str:
    if np.isnan(low):
        return "" if np.isnan(estimate) else f"{estimate:,.2f}"
    return f"{ABSENT if np.isnan(estimate) else f'{estimate:,.2f}'} ({ratio_interval(low, high)})"


def _notes(fit: Fit, lines: list[OutcomeLine], fewest: int) -> Iterator[str]:
    kinds, roles = {line.kind for line in lines}, fit.study.roles
    first, second = arm_titles(fit).values()
    ratios = ", and ratios are the first over the second" * (kinds != {"quantity"})
    points = f" Risks differ in {POINTS}." * (kinds != {"quantity"})
    yield f"Differences are {first} less {second}{ratios}.{points}"
    weights = ""
    if roles.sample_weight is not None:
        weights = f" under the sampling weights ({column_label(fit, roles.sample_weight)})"
    adjusted = ", corrected by the outcome predictions" * fit.settings.adjust
    counts = " Counts are of rows, without weights." * bool(weights and fit.outcome.binary)
    yield (
        f"Unmatched compares the whole arms{weights}, with no adjustment for the covariates. "
        f"Matched means and risks are those of the matched units and their matches{adjusted}."
        f"{counts}"
    )
    if "time to event" in kinds:
        uncorrected = ", without that correction" * fit.settings.adjust
        yield (
            "For a time to an event, every figure runs to the time named, and the estimates allow "
            "for those censored before it. The restricted mean is the mean time without the "
            f"event. It and the hazard ratio come from the weighted arms{uncorrected}."
        )
    for line in lines:
        if line.missing_text and not line.is_headline:
            yield f"{line.label}: {line.missing_text}, so its effect is for {line.units:,} units."
        if line.kind == "time to event" and not line.hazard_ratio and line.support >= fewest:
            reason = "has no event" if line.rmst else "was not followed so long"
            yield f"{line.label} has no matched hazard ratio, as an arm {reason}."
    if len(lines) > 1:
        yield NOT_ADJUSTED


def _protection_note(fewest: int) -> str:
    return (
        f"To protect individuals, a figure is {WITHHELD} if it rests on fewer than {fewest} rows "
        "or events, if all but so few share one value, or if it would give such a figure away."
    )
