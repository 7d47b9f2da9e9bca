"""A fit's survival curves, on the weights of its headline."""

from ahb.effects.survival import Survival, estimate_survival
from ahb.fit.fit import Fit
from ahb.memo import per_fit


@per_fit
def survival(fit: Fit) -> Survival:
    return estimate_survival(fit.study.t, fit.weights, fit.outcome)
