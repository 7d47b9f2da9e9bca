"""A fit in words and formatted numbers, the same in the terminal, the dashboard and a notebook."""

import math
from dataclasses import dataclass

from ahb.effects.average import Effect
from ahb.fit.fit import Fit

_CURRENCIES = ("$", "€", "£", "¥", "₹")
STEP_LABELS = {"unmatched": "Unmatched", "boxes": "In boxes", "balanced": "Balanced"}


@dataclass(frozen=True)
class Amounts:
    """Formats outcomes and effects to one number of decimals, in the outcome's unit."""

    decimals: int
    unit: str = ""

    def __call__(self, value: float, signed: bool = False) -> str:
        digits = f"{abs(value):,.{self.decimals}f}"
        is_zero = not digits.strip("0.,")
        sign = "" if is_zero else "−" if value < 0 else "+" if signed else ""
        if self.unit in _CURRENCIES:
            return f"{sign}{self.unit}{digits}"
        return f"{sign}{digits} {self.unit}".rstrip()

    def interval(self, low: float, high: float) -> str:
        return f"{self(low)} to {self(high)}"


def amounts(fit: Fit) -> Amounts:
    """Enough decimals for two digits of the standard error. A risk is a share, such as 0.125."""
    size = fit.effect.se if fit.effect.se > 1e-9 * fit.study.y.std() else fit.study.y.std() / 100
    return effect_amounts(size, fit.study.binary, fit.study.roles.outcome_unit)


def effect_amounts(error: float, binary: bool, unit: str | None) -> Amounts:
    decimals = max(0, 1 - math.floor(math.log10(error)))
    return Amounts(max(3, decimals)) if binary else Amounts(decimals, unit or "")


def treatment_phrase(fit: Fit) -> str:
    roles = fit.study.roles
    return f"{roles.treatment} = {roles.treated} (against {roles.control})"


def population(fit: Fit) -> str:
    """Whom the effect is about, such as "the 185 treated"."""
    noun = {"ATT": "treated", "ATC": "controls", "ATE": "units"}[fit.settings.estimand]
    count, dropped = len(fit.units), len(fit.trimmed) + len(fit.unmatched)
    if dropped:
        return f"{count:,} of the {count + dropped:,} {noun}"
    return f"{'all' if noun == 'units' else 'the'} {count:,} {noun}"


def finding(fit: Fit, effect: Effect | None = None, among: str | None = None) -> str:
    """The headline, or another effect of this fit among other units, as one sentence."""
    effect, roles, show = effect or fit.effect, fit.study.roles, amounts(fit)
    size, interval = show(abs(effect.estimate)), show.interval(effect.low, effect.high)
    outcome = roles.outcome
    if fit.study.binary:
        points = Amounts(show.decimals - 2)
        size = f"{points(100 * abs(effect.estimate))} percentage points"
        interval = points.interval(100 * effect.low, 100 * effect.high)
        outcome = f"the chance that {roles.outcome} = {roles.event}"
    verb = "lower" if effect.estimate < 0 else "raise"
    doubt = ", which includes no effect" if effect.low <= 0 <= effect.high else ""
    return (
        f"Among {among or population(fit)}, {treatment_phrase(fit)} is estimated to {verb} "
        f"{outcome} by {size} on average (95% interval {interval}{doubt})."
    )


def risks(effect: Effect) -> str | None:
    """Both risks and their ratio, for a binary outcome."""
    if effect.treated_risk is None or effect.control_risk is None:
        return None
    ratio = "" if effect.risk_ratio is None else f", a ratio of {effect.risk_ratio:.2f}"
    return (
        f"The risk is {effect.treated_risk:.1%} with treatment and {effect.control_risk:.1%} "
        f"without{ratio}."
    )


def row_counts(fit: Fit) -> str:
    read, *left_out, analysed = fit.flow
    total = read.treated + read.control + read.neither
    text = f"{analysed.treated:,} treated and {analysed.control:,} controls analysed"
    reasons = [f"{c.treated + c.control + c.neither:,} {c.stage}" for c in left_out]
    return f"{text}, of {total:,} rows ({', '.join(reasons)})." if reasons else f"{text}."


def proof(fit: Fit) -> str:
    optimal = fit.units["optimal"]
    share = math.floor(100 * optimal.sum() / len(optimal))
    return f"{optimal.sum():,} of {len(optimal):,} boxes ({share}%) are proven optimal."


def summary(fit: Fit) -> str:
    show = amounts(fit)
    steps = [
        f"  {STEP_LABELS[step]:<10}{show(effect.estimate):>12}  (SE {show(effect.se)})"
        + ("  <- reported" if effect is fit.effect else "")
        for step, effect in fit.averages.steps.items()
    ]
    lines = [
        *(f"Warning: {warning}" for warning in fit.warnings),
        finding(fit),
        risks(fit.effect),
        row_counts(fit),
        *steps,
        f"Solver {fit.settings.solver}: {proof(fit)}",
    ]
    return "\n".join(line for line in lines if line)
