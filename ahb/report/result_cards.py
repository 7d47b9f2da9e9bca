"""The cards of the results that are no checks. A dataclass's comes from its own fields alone."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ahb.amounts import Amounts, number_text
from ahb.effects.estimate import Effect
from ahb.effects.survival import ARMS, HazardRatio, RestrictedMean, Survival
from ahb.findings import Finding
from ahb.report.cards import Remark, Table, make_card
from ahb.settings import SPECS, Settings
from ahb.shown import Card, card_of
from ahb.wording.rule import Box, Condition
from ahb.wording.sentences import ratio_interval
from ahb.wording.text import isolated

_TITLES = ("", "Estimate", "95% interval", "Standard error")
_NO_HAZARD_RATIO = "There is no hazard ratio: an arm has no event while both are followed."
_TIMES_LISTED = 4


@card_of.register
def _effect_card(effect: Effect) -> Card:
    return make_card(f"Average effect: {effect.estimand}", effect_table(effect))


def effect_table(effect: Effect, symbol: str | None = None) -> Table:
    treated, control = effect.treated_risk, effect.control_risk
    show = _amounts(effect.estimate, effect.se, treated is not None, symbol)
    rows = [_line("Effect" if treated is None else "Risk difference", effect, show)]
    if treated is not None and control is not None:
        risks = replace(show, symbol="%")
        if least := min(filter(None, (treated, control)), default=0):
            risks = risks.for_step(max(least, 1e-9) / 10)
        ratio = "none" if effect.risk_ratio is None else _ratio(effect.risk_ratio)
        rows += [
            ("Risk ratio", ratio, _ratios(effect.ratio_low, effect.ratio_high), ""),
            ("Risk with treatment", risks(treated), "", ""),
            ("Risk without", risks(control), "", ""),
        ]
    return Table(_TITLES, rows)


def _amounts(estimate: float, se: float, binary: bool, symbol: str | None) -> Amounts:
    """Two digits of the error, and the first of an estimate that is small beside it."""
    error = se if se > 1e-9 * abs(estimate) else abs(estimate) / 10
    show = Amounts.for_error(error if 0 < error < math.inf else 1, binary, symbol)
    return show.for_step(abs(estimate)) if abs(estimate) > 1e-6 * error else show


def _line(name: str, found: Effect | RestrictedMean, show: Amounts) -> tuple[str, ...]:
    ends = show.interval(found.low, found.high)
    return name, show(found.estimate, signed=True), ends, show(found.se)


def _ratio(value: float) -> str:
    return f"{value:.2g}" if 0 < value < 0.1 else f"{value:,.2f}"


def _ratios(low: float | None, high: float | None) -> str:
    if low is None or high is None or not high < 1e6:
        return ratio_interval(low, high) or ""
    return f"{_ratio(low)} to {_ratio(high)}"


@card_of.register
def _restricted_mean_card(rmst: RestrictedMean) -> Card:
    return make_card("Restricted mean time without the event", Table(_TITLES, _mean_lines(rmst)))


def _mean_lines(rmst: RestrictedMean, time_unit: str | None = None) -> list[tuple[str, ...]]:
    show = _amounts(rmst.treated, rmst.se, False, time_unit and isolated(time_unit))
    control = show.remainder(rmst.treated, rmst.estimate)  # so that they differ as written
    return [
        ("Restricted mean with treatment", show(rmst.treated), "", ""),
        ("Restricted mean without", show(control), "", ""),
        _line("Difference", rmst, show),
    ]


@card_of.register
def _hazard_ratio_card(ratio: HazardRatio) -> Card:
    lines = _ratio_lines(ratio)
    block = Table(_TITLES, lines) if lines else _NO_HAZARD_RATIO
    return make_card("Hazard ratio up to the horizon, treated over control", block)


def _ratio_lines(ratio: HazardRatio) -> list[tuple[str, ...]]:
    if math.isnan(ratio.estimate):
        return []
    ends = _ratios(ratio.low, ratio.high)
    return [("Hazard ratio", _ratio(ratio.estimate), ends, f"{ratio.log_se:.2g} (of its log)")]


@card_of.register
def _survival_card(found: Survival) -> Card:
    unit, ratio = found.time_unit, _ratio_lines(found.hazard_ratio)
    end = number_text(found.horizon)
    return make_card(
        f"Survival up to {f'{end} {isolated(unit)}' if unit else f'time {end}'}",
        Table(_TITLES, _mean_lines(found.rmst, unit) + ratio),
        None if ratio else _NO_HAZARD_RATIO,
        _curves_table(found),
        "The whole curves, with the numbers at risk, are in .curves.",
    )


def _curves_table(found: Survival) -> Table:
    curves, earlier = found.curves, np.linspace(0, found.horizon, _TIMES_LISTED + 1)[1:-1]
    times = [*(float(f"{time:.2g}") for time in earlier), found.horizon]
    show = replace(_amounts(1, curves["se"].max(), True, None), symbol="%")
    columns = [list(map(number_text, times))]
    for arm in ARMS.values():
        curve = curves[curves["arm"] == arm]
        points = curve.iloc[curve["time"].searchsorted(times, "right") - 1]
        lines = points[["survival", "low", "high"]].to_numpy()
        columns.append([f"{show(share)} ({show.interval(*ends)})" for share, *ends in lines])
    titles = "Without the event at", "Treated (95% band)", "Controls (95% band)"
    return Table(titles, list(zip(*columns, strict=True)))


@card_of.register
def _settings_card(settings: Settings) -> Card:
    defaults = Settings()
    rows = [
        (
            name,
            spec.label,
            _setting_text(value, spec.empty),
            "changed" * (value != getattr(defaults, name)),
        )
        for name, spec in SPECS.items()
        if spec.applies_to(settings.solver)
        for value in [getattr(settings, name)]
    ]
    return make_card("Settings", Table(("Argument", "Meaning", "Value", ""), rows, 4))


def _setting_text(value: object, empty: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{isolated(name)}: {number_text(width)}" for name, width in value.items())
    if isinstance(value, tuple) and value:
        return ", ".join(map(isolated, value))
    if value is None or value == ():
        return str(empty or "not set")
    return number_text(value) if isinstance(value, float) else str(value)


@card_of.register
def _finding_card(finding: Finding) -> Card:
    return findings_card([finding])


def findings_card(findings: Iterable[Finding]) -> Card:
    remarks = [Remark(f"{f.label} ({f.code})", f.text, f.level) for f in findings]
    return make_card("Warnings and notes" if remarks else "No warnings or notes", *remarks)


@card_of.register
def _box_card(box: Box) -> Card:
    """It prints as the rule, on one line."""
    table = Table((), [[condition] for condition in box.rule or ["every unit"]])
    return replace(make_card("The unit's box", table), text=repr(box))


@card_of.register
def _condition_card(condition: Condition) -> Card:
    return make_card(condition.text)


def mapping_card(title: str, titles: tuple[str, str], mapping: Mapping[Any, str]) -> Card:
    rows = [(isolated(key), isolated(text)) for key, text in mapping.items()]
    return make_card(title, Table(titles, rows, 2) if rows else "There are none.")
