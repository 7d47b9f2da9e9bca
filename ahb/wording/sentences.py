"""A fit in words and formatted numbers, the same in the terminal, the dashboard and a notebook."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ahb.diagnostics.results import MethodResult
from ahb.fit.fit import Fit
from ahb.study.clusters import count_clusters
from ahb.study.encoding import OTHER_LEVEL
from ahb.study.study import Study
from ahb.tables.levels import is_no, is_yes, level_key, stands_alone
from ahb.wording.sampling import weighted, weighted_by
from ahb.wording.text import gap_text, isolated
from ahb.wording.times import by_horizon, exit_text, horizon_phrase, time_text

STEP_LABELS = {
    "unmatched": "Unmatched",
    "boxes": "In boxes",
    "matches": "Matches",
    "balanced": "Balanced",
}
POINTS = "percentage points"
_NEGATION = re.compile(r"^(?:not?|non|un|without)[ _-]?")


def treatment_phrase(fit: Fit) -> str:
    """The arms, as the subject of a sentence. The column is named where they do not say it."""
    roles = fit.study.roles
    column, levels = roles.label(roles.treatment), (roles.treated, roles.control)
    labels = [roles.level_label(roles.treatment, level) for level in levels]
    treated, control = (label or str(level) for label, level in zip(labels, levels, strict=True))
    name, first, second = map(isolated, (column, treated, control))
    has_third_arm = any(count.stage == OTHER_LEVEL for count in fit.study.left_out)
    if is_yes(treated) and is_no(control) and not has_third_arm:
        return name if column != roles.treatment else f"the treatment ({name} = {first})"
    if labels[0] and stands_alone(treated, column, roles.treatment):
        if is_no(control) and not has_third_arm:
            return first
        return f"{first} (against {second if labels[1] else f'{name} = {second}'})"
    if _NEGATION.sub("", level_key(control)) == level_key(treated):
        return f"{first} (against {second})"
    return f"{name} = {first} (against {second})"


def outcome_phrase(fit: Fit, noun: str = "risk") -> str:
    """The outcome, as the object of a sentence: the risk of "Death" by 180 days."""
    return by_horizon(fit, _timeless_phrase(fit, noun))


def _timeless_phrase(fit: Fit, noun: str) -> str:
    outcome = fit.outcome
    if not outcome.binary:
        return isolated(outcome.label)
    if outcome.label in (outcome.level_labels[1], outcome.column_label):
        return f'the {noun} of "{isolated(outcome.label)}"'
    column, _, event = outcome.label.rpartition(" = ")
    return f"the {noun} that {isolated(column)} = {isolated(event)}"


def headline_sentence(fit: Fit) -> str:
    effect, show = fit.effect, fit.amounts
    size = replace(show, symbol=POINTS) if fit.outcome.binary else show
    ends = replace(show, symbol="") if fit.outcome.binary else show
    verb = "lower" if effect.estimate < 0 else "raise"
    null = ", which includes no effect" if effect.low <= 0 <= effect.high else ""
    outcome = _timeless_phrase(fit, "chance")
    if fit.outcome.follow_up:  # the size takes the "by"
        span = "within" if fit.study.roles.time_unit else "up to"
        outcome += f" {span} {time_text(fit, fit.outcome.follow_up.horizon)}"
    return (
        f"Among {weighted(fit, fit.population)}, {treatment_phrase(fit)} is estimated to {verb} "
        f"{outcome} by {size(abs(effect.estimate))} on average "
        f"(95% interval {ends.interval(effect.low, effect.high)}{null})."
    )


def effect_scale(fit: Fit) -> str:
    """What follows the title of an axis of effects times `amounts.factor`, such as " (kg)"."""
    symbol = POINTS if fit.outcome.binary else isolated(fit.amounts.symbol)
    return f" ({symbol})" if symbol else ""


def outcome_text(fit: Fit, row: int) -> str:
    """What happened to one unit: an amount, the user's own level, or how its follow-up ended."""
    outcome, follow_up = fit.outcome, fit.outcome.follow_up
    if follow_up is None:
        value = outcome.values[row]
        return isolated(outcome.level_labels[int(value)]) if outcome.binary else fit.amounts(value)
    time, event = follow_up.durations[row], follow_up.events[row]
    if time < follow_up.horizon or (event and time == follow_up.horizon):
        return f"{'Event' if event else 'Censored'} at {exit_text(fit, row)}"
    return f"No event {horizon_phrase(fit)}"


def file_stem(name: str, otherwise: str) -> str:
    return re.sub(r"[\W_]+", "-", name)[:50].strip("-") or otherwise


def risks_sentence(fit: Fit) -> str | None:
    """Both risks and their ratio, for a binary outcome. They differ by the headline."""
    effect = fit.effect
    if effect.treated_risk is None or effect.control_risk is None:
        return None
    ratio = "" if effect.risk_ratio is None else f", a ratio of {effect.risk_ratio:.2f}"
    if ends := ratio_interval(effect.ratio_low, effect.ratio_high):
        ratio += f" (95% interval {ends})" if ratio else f" (95% interval for their ratio: {ends})"
    show = fit.outcome_amounts
    if 0 < min(effect.treated_risk, effect.control_risk) < 0.01:
        show = replace(show, decimals=max(2, show.decimals))
    # The matches' own mean, which the account gives, is before the adjustment.
    opening = "After adjustment, the" if fit.settings.adjust else "The"
    return (
        f"{opening} {by_horizon(fit, 'risk')} is {show(effect.treated_risk)} with treatment and "
        f"{show(effect.control_risk)} without{ratio}."
    )


def ratio_interval(low: float | None, high: float | None) -> str | None:
    if low is None:
        return None
    return f"{low:,.2f} or more" if high is None or not high < 1e6 else f"{low:,.2f} to {high:,.2f}"


def row_counts(fit: Fit) -> str:
    read, *left_out, analysed = fit.flow
    text = f"{analysed.treated:,} treated and {analysed.control:,} controls analysed"
    text += f" in {clusters}" if (clusters := clusters_phrase(fit.study)) else ""
    reasons = [f"{c.total:,} {c.stage}" for c in left_out]
    return f"{text}, of {read.total:,} rows ({', '.join(reasons)})." if reasons else f"{text}."


def clusters_phrase(study: Study) -> str | None:
    if study.clusters is None:
        return None
    name = study.roles.cluster_column
    which = f"by {isolated(study.roles.label(name))}" if name else "of copies"
    return f"{count_clusters(study.clusters):,} clusters {which}"


def proof_sentence(fit: Fit) -> str:
    optimal = fit.units["optimal"]
    share = math.floor(100 * optimal.sum() / len(optimal))
    return f"{optimal.sum():,} of {len(optimal):,} boxes ({share}%) are proven optimal."


def method_cells(fit: Fit, method: MethodResult, as_bound: bool = False) -> list[str]:
    """Its estimate, interval, units kept, effective size and worst SMD."""
    return [
        fit.amounts(method["estimate"], signed=True),
        fit.amounts.interval(method["low"], method["high"]),
        f"{method['units_kept']:,} of {method['units']:,}",
        f"{method['effective_size']:,.0f}",
        gap_text(method["worst_smd"], as_bound),
    ]


def unit_sum(fit: Fit, effect: Mapping[str, Any]) -> list[tuple[str, str, str, str]]:
    """The sum behind a line of `Fit.units`: each step's label, sign, amount and kind."""
    mean = "Weighted mean" if weighted_by(fit) else "Mean"
    lines = [
        (f"{mean} outcome of the {effect['n_treated']:,} treated", "", "mean_y_treated", ""),
        (f"{mean} outcome of the {effect['n_control']:,} controls", "−", "mean_y_control", ""),
        ("Difference in the box", "=", "cate_raw", "subtotal"),
    ]
    if fit.settings.adjust:
        lines += [
            ("This unit, predicted if treated", "", "f1", "part"),
            (f"The treated, predicted {mean.lower()}", "−", "mean_f1_treated", "part"),
            ("This unit, predicted if not", "−", "f0", "part"),
            (f"The controls, predicted {mean.lower()}", "+", "mean_f0_control", "part"),
            ("Correction for what still differs", "+", "correction", "subtotal"),
        ]
    if effect["clipping"]:
        lines.append(("Clipping to between −100 and 100 points", "+", "clipping", "subtotal"))
    lines.append(("Effect for units like it", "=", "cate", "total"))
    # Subtotals and the total are differences. The other lines are outcomes.
    return [
        (label, sign, (fit.amounts if "total" in kind else fit.outcome_amounts)(effect[name]), kind)
        for label, sign, name, kind in lines
    ]
