"""The headline and the further outcomes, as the lines of a table of effects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, cast

import numpy as np

from ahb.amounts import Amounts
from ahb.diagnostics.outcome_records import OutcomeRecord, outcome_key
from ahb.diagnostics.outcomes import own_outcome
from ahb.effects.estimate import Effect
from ahb.effects.survival import HazardRatio, RestrictedMean
from ahb.findings import Finding
from ahb.fit.fit import Fit
from ahb.study.outcome import Outcome
from ahb.wording.sentences import ratio_interval
from ahb.wording.text import finding_text, isolated
from ahb.wording.times import time_in

Kind = Literal["quantity", "yes/no", "time to event"]
MISSING_VALUES = (
    "The matches are the same for every outcome, and nobody new comes in. A unit that lacks an "
    "outcome leaves that average. A match that lacks it gives its weight to the unit's other "
    "matches, and a unit with no match left leaves too."
)
COMMON_SCALE = (
    "Outcomes differ in their units, so the plot divides each effect by its outcome's standard "
    "deviation before matching, pooled over the arms. The effect in its own units is at the right."
)
NOT_ADJUSTED = (
    "Each 95% interval stands alone: they are not adjusted for the number of outcomes, so among "
    "many, some will exclude zero by chance."
)


@dataclass(frozen=True)
class OutcomeLine:
    """Numbers are raw, with risks as shares. Each `..._text` is empty where it does not apply."""

    column: str
    label: str  # in the present labels, with the event and the horizon
    kind: Kind
    is_headline: bool
    horizon: float | None
    time_unit: str | None
    units: int  # in the average
    units_missing: int  # those that lack the outcome; the headline's left before matching
    units_unmatched: int  # those that have it, while none of their matches does
    matches: int
    matches_missing: int
    treated_mean: float  # or risk; after any adjustment, so the two differ by the effect
    control_mean: float
    effect: Effect  # with the risk ratio, and the estimand's name
    unmatched: Effect
    unmatched_control_mean: float
    spread: float  # the outcome's standard deviation, pooled over the arms before matching
    support: float  # a report shows the means only if this reaches its fewest rows
    rmst: RestrictedMean | None
    hazard_ratio: HazardRatio | None
    findings: tuple[Finding, ...]
    amounts: Amounts  # for effects

    @property
    def mean_amounts(self) -> Amounts:
        if self.kind == "quantity":
            return self.amounts
        is_rare = 0 < min(self.treated_mean, self.control_mean) < 0.01
        return replace(self.amounts, symbol="%", decimals=max(2 * is_rare, self.amounts.decimals))

    @property
    def treated_text(self) -> str:
        return self.mean_amounts(self.treated_mean)

    @property
    def control_text(self) -> str:
        """A mean takes up the rounding, so that the two differ by the effect as it is written."""
        if self.kind == "quantity":
            return self.amounts(self.amounts.remainder(self.treated_mean, self.effect.estimate))
        return self.mean_amounts(self.control_mean)

    @property
    def effect_text(self) -> str:
        return self.amounts(self.effect.estimate, signed=True)

    @property
    def interval_text(self) -> str:
        return self.amounts.interval(self.effect.low, self.effect.high)

    @property
    def ratio_text(self) -> str:
        """Such as "1.20 (1.05 to 1.37)"."""
        effect = self.effect
        return _ratio_text(effect.risk_ratio, effect.ratio_low, effect.ratio_high)

    @property
    def time_amounts(self) -> Amounts:
        """For the restricted means."""
        rmst = self.rmst
        error = max(rmst.se, 1e-4 * max(rmst.treated, rmst.control)) if rmst else 0
        return Amounts.for_error(error or 1, False, isolated(self.time_unit or ""))

    @property
    def rmst_text(self) -> str:
        """The difference, such as "−1.2 days (−1.9 to −0.5 days)"."""
        if (rmst := self.rmst) is None:
            return ""
        show = self.time_amounts
        return f"{show(rmst.estimate, signed=True)} ({show.interval(rmst.low, rmst.high)})"

    @property
    def hazard_ratio_text(self) -> str:
        ratio = self.hazard_ratio
        return _ratio_text(ratio.estimate, ratio.low, ratio.high) if ratio else ""

    @property
    def named_findings(self) -> list[Finding]:
        """For a list of several outcomes' findings, where each must say which it is about."""
        return [
            each
            if f'"{self.label}"' in each.text
            else replace(each, text=f"{self.label}: {each.text}")
            for each in self.findings
        ]

    @property
    def other_measures(self) -> list[str]:
        """Those that it has, each with its name and 95% interval."""
        named = {
            "Risk ratio": self.ratio_text,
            "Hazard ratio": self.hazard_ratio_text,
            "Restricted mean difference": self.rmst_text,
        }
        return [f"{name} {text}" for name, text in named.items() if text]

    @property
    def missing_text(self) -> str:
        """Who left this outcome's average, such as "12 units and 40 matches lack it"."""
        counts = (self.units_missing, "unit", "units"), (self.matches_missing, "match", "matches")
        parts = [f"{count:,} {one if count == 1 else more}" for count, one, more in counts if count]
        if not parts:
            return ""
        text = (
            f"{' and '.join(parts)} lack{'s' * (self.units_missing + self.matches_missing == 1)} it"
        )
        if lost := self.units_unmatched:
            text += f", and {lost:,} {'unit has' if lost == 1 else 'units have'} no match left"
        return text


def outcome_lines(fit: Fit, further: Sequence[OutcomeRecord]) -> list[OutcomeLine]:
    """The headline, then `Annotations.outcomes` in the order in which they were added."""
    headline = replace(outcome_line(fit, own_outcome(fit)), is_headline=True, amounts=fit.amounts)
    return [headline, *(outcome_line(fit, record) for record in further)]


def outcomes_text(fit: Fit, further: Sequence[OutcomeRecord]) -> str:
    """For the terminal."""
    texts = []
    for line in outcome_lines(fit, further):
        details = [
            f"{line.treated_text} with treatment and {line.control_text} without, among "
            f"{fit.study.estimand.population(line.units, fit.wanted)}",
            *line.other_measures,
            line.missing_text,
            *(f"{finding.label}: {finding.text}" for finding in line.findings),
        ]
        texts.append(f"{line.label}: {line.effect_text} (95% interval {line.interval_text})")
        texts += [f"  {detail}" for detail in details if detail]
    return "\n".join([*texts, *(MISSING_VALUES, NOT_ADJUSTED) * bool(further)])


def outcome_line(fit: Fit, record: OutcomeRecord) -> OutcomeLine:
    roles, (column, horizon) = record["roles"], outcome_key(record)
    effect, unmatched = (
        Effect(**cast(Any, each)) for each in (record["effect"], record["unmatched"])
    )
    binary, rmst, ratio = roles["event"] is not None, record["rmst"], record["hazard_ratio"]
    error = effect.se if effect.se > 1e-9 * record["spread"] else record["spread"] / 100
    return OutcomeLine(
        column=column,
        label=_label(fit, record),
        kind="time to event" if horizon is not None else "yes/no" if binary else "quantity",
        is_headline=False,
        horizon=horizon,
        time_unit=roles["time_unit"],
        units=record["units"],
        units_missing=record["units_missing"],
        units_unmatched=record["units_unmatched"],
        matches=record["matches"],
        matches_missing=record["matches_missing"],
        treated_mean=record["treated_mean"] if effect.treated_risk is None else effect.treated_risk,
        control_mean=record["control_mean"] if effect.control_risk is None else effect.control_risk,
        effect=effect,
        unmatched=unmatched,
        unmatched_control_mean=record["unmatched_control_mean"],
        spread=record["spread"],
        support=record["support"],
        rmst=RestrictedMean(**rmst) if rmst else None,
        hazard_ratio=HazardRatio(**ratio) if ratio else None,
        findings=tuple(
            Finding(each["code"], each["level"], finding_text(fit, each["text"]))
            for each in record["findings"]
        ),
        amounts=Amounts.for_error(error, binary, isolated(roles["outcome_unit"] or "")),
    )


def _label(fit: Fit, record: OutcomeRecord) -> str:
    labels, roles, levels = fit.study.roles, record["roles"], tuple(record["levels"])
    name = roles["outcome"]
    outcome = Outcome(
        name,
        np.empty(0),
        roles["event"],
        column_label=labels.label(name),
        levels=levels,
        level_labels=labels.level_labels(name, levels),
    )
    if roles["horizon"] is None:
        return isolated(outcome.label)
    return f"{isolated(outcome.label)}, by {time_in(roles['time_unit'], roles['horizon'])}"


def _ratio_text(estimate: float | None, low: float | None, high: float | None) -> str:
    ends = ratio_interval(low, high)
    if estimate is None:
        return f"({ends})" if ends else ""
    return f"{estimate:,.2f} ({ends})" if ends else f"{estimate:,.2f}"
