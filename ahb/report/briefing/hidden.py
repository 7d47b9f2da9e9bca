"""How strong something unrecorded would have to be, against the strongest thing recorded."""

import math

from ahb.diagnostics.results import Benchmark, Sensitivity
from ahb.fit.fit import Fit
from ahb.report.briefing.words import is_clear, named

_LARGEST_MULTIPLE = 10


def strength_needed(benchmark: Benchmark, scale: float, distance: float) -> float:
    """The multiple of both of the benchmark's shares at which the bias can reach `distance`."""
    outcome, treatment = benchmark["outcome_share"], benchmark["treatment_share"]
    if not outcome * treatment * scale:
        return math.inf
    reach = (distance / scale) ** 2
    linear = reach * treatment
    root = 2 * reach / (linear + math.sqrt(linear**2 + 4 * outcome * treatment * reach))
    # Nothing explains more than all of the outcome. From there, only the other share grows.
    return max(root, reach / (1 + reach) / treatment)


def hidden_text(fit: Fit, found: Sensitivity) -> str:
    clear = is_clear(found["low"], found["high"])
    harm = "be the real cause of this result" if clear else "hide an effect or create a false one"
    opening = (
        f"The groups may differ in something that was not recorded, which could {harm}. No study "
        "of this kind can rule that out."
    )
    if not found["benchmarks"]:
        return f"{opening} Here, nothing recorded could serve to measure how strong it must be."
    strongest, scale = found["benchmarks"][0], found["scale"]
    yardstick = f"{named(fit, [strongest['covariate']])}, the strongest influence recorded"
    if not clear:
        return (
            f"{opening} If it were as strong as {yardstick}, it could move the estimate by up to "
            f"{fit.amounts(strongest['bias'])} either way."
        )
    whole, doubt = (
        _multiple_text(strength_needed(strongest, scale, distance))
        for distance in (abs(found["estimate"]), max(found["low"], -found["high"]))
    )
    text = f"{opening} To explain all of the result, it would need to be {whole} as strong as "
    text += f"{yardstick}."
    if doubt != whole:
        text += f" Something {doubt} as strong could be enough to put the result in doubt."
    return text


def _multiple_text(multiple: float) -> str:
    """Rounded down, so that the result never sounds safer than it is."""
    if multiple > _LARGEST_MULTIPLE:
        return f"over {_LARGEST_MULTIPLE} times"
    if multiple >= 1.1:
        return f"about {math.floor(10 * multiple) / 10:g} times"
    if multiple >= 1:
        return "about"
    return f"only {math.floor(100 * multiple)}%" if multiple >= 0.01 else "less than 1%"
