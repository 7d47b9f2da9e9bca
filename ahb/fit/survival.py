"""A fit's survival curves, on the weights of its headline."""

from dataclasses import replace

from ahb.effects.survival import Survival, estimate_survival
from ahb.fit.fit import Fit
from ahb.memo import per_fit


@per_fit
def survival(fit: Fit) -> Survival:
    found = estimate_survival(fit.study.t, fit.weights, fit.outcome)
    return replace(found, time_unit=fit.study.roles.time_unit)
