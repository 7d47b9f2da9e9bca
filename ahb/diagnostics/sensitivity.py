"""How strong a hidden confounder must be to erase the effect.

The bias of a weighted, doubly robust estimate is the covariance of two errors that the hidden
confounder leaves: in the outcome model and in the weights. So it is at most

    scale * sqrt(outcome_share * treatment_share / (1 - treatment_share))
"""

import numpy as np
from threadpoolctl import threadpool_limits

from ahb.diagnostics.results import Benchmark, BiasBound, EValues, Sensitivity
from ahb.diagnostics.strengths import (
    covariate_strengths,
    population_logit,
    unexplained,
    weight_moment,
)
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.follow_up import has_censoring

_LARGEST_RATIO = 1e12  # JSON has no infinity


def sensitivity(fit: Fit) -> Sensitivity:
    """Robustness values, the observed covariates on the same scale, and E-values if binary."""
    effect, scale = fit.effect, bias_scale(fit)
    nearest_limit = max(effect.low, -effect.high, 0.0)
    with threadpool_limits(1, "blas"):  # on a busy computer, more threads only wait for each other
        strengths, notes = covariate_strengths(fit)
    benchmarks: list[Benchmark] = [
        {"covariate": name, **_scenario(fit, scale, *shares)} for name, shares in strengths.items()
    ]
    benchmarks.sort(key=lambda benchmark: -benchmark["bias"])
    if fit.provenance.outcome_model == "supplied":
        notes.append("If the supplied predictions saw these outcomes, the bound is too small.")
    if not fit.settings.adjust:
        notes.append("The bound leaves out the bias from covariates that still differ in boxes.")
    if has_censoring(fit):
        notes.append(
            "The bound is for the choice of treatment, not for hidden causes of censoring."
        )
    result: Sensitivity = {
        "estimate": effect.estimate,
        "low": effect.low,
        "high": effect.high,
        "scale": scale,
        "robustness_value": robustness_value(abs(effect.estimate), scale),
        "robustness_value_interval": robustness_value(nearest_limit, scale),
        "benchmarks": benchmarks,
        "e_value": _e_values(fit),
        "notes": notes,
        "text": "",
    }
    result["text"] = sensitivity_text(result)
    return result


def bias_bound(fit: Fit, outcome_share: float, treatment_share: float) -> BiasBound:
    """The worst that a hidden confounder of these two strengths can do."""
    for name, share in (("outcome_share", outcome_share), ("treatment_share", treatment_share)):
        if not (isinstance(share, int | float | np.number) and 0 <= share < 1):
            raise InputError(f"{name} must be a share from 0 to below 1, not {share!r}.")
    return _scenario(fit, bias_scale(fit), float(outcome_share), float(treatment_share))


def bias_scale(fit: Fit) -> float:
    """The root of the mean squared residual times the mean squared weight, among the matches.

    For the ATT the treated outcome is observed, so only the controls count. The means are the
    population's, in which a row's weight is without its sampling weight.
    """
    pool, sampling = fit.study.estimand.can_match(fit.study.t), fit.study.sample_weights
    from_weights = np.sum(fit.weights[pool] ** 2 / sampling[pool]) / len(fit.focal) ** 2
    # Wide boxes make smoother weights than the true ones, which would understate the bound.
    moments = weight_moment(population_logit(fit)[fit.focal], fit.study.estimand)
    from_propensity = sampling[fit.focal] @ moments / sampling[fit.focal].sum() ** 2
    return float(np.sqrt(unexplained(fit) * max(from_weights, from_propensity)))


def robustness_value(distance: float, scale: float) -> float:
    """The share, equal on both sides, at which the bound reaches `distance`."""
    if distance == 0:
        return 0.0
    return float(2 / (1 + np.sqrt(1 + 4 * (scale / distance) ** 2)))


def e_value(risk_ratio: float) -> float:
    ratio = max(risk_ratio, 1 / risk_ratio)
    return float(ratio + np.sqrt(ratio * (ratio - 1)))


def _scenario(fit: Fit, scale: float, outcome_share: float, treatment_share: float) -> BiasBound:
    effect = fit.effect
    bias = float(scale * np.sqrt(outcome_share * treatment_share / (1 - treatment_share)))
    return {
        "outcome_share": outcome_share,
        "treatment_share": treatment_share,
        "bias": bias,
        "low": effect.low - bias,
        "high": effect.high + bias,
        "erases_estimate": bias >= abs(effect.estimate),
        "erases_interval": effect.low - bias <= 0 <= effect.high + bias,
    }


def _e_values(fit: Fit) -> EValues | None:
    effect, ratio = fit.effect, fit.effect.risk_ratio
    if not ratio or (effect.treated_risk or 0) < 1e-9:
        return None
    low, high = effect.ratio_low, effect.ratio_high
    if low is None or high is None:  # formats 1 and 2 stored no interval for the ratio
        again = fit.estimate.effect(effect.estimand)
        low, high = again.ratio_low or 0.0, again.ratio_high or np.inf
    high = min(high, _LARGEST_RATIO)
    includes_none = low <= 1 <= high or effect.low <= 0 <= effect.high
    return {
        "risk_ratio": ratio,
        "low": low,
        "high": high,
        "estimate": e_value(ratio),
        "interval": 1.0 if includes_none else e_value(low if ratio > 1 else high),
    }


def sensitivity_text(result: Sensitivity) -> str:
    for_interval = result["robustness_value_interval"]
    sentences = [
        f"A hidden confounder that explains {result['robustness_value']:.1%} of what is left in "
        "both the outcome and the treatment could erase the estimate"
        + (
            f"; {for_interval:.1%} could bring its interval to zero."
            if for_interval
            else "; the interval already includes zero."
        )
    ]
    if result["benchmarks"]:
        strongest = result["benchmarks"][0]
        if strongest["erases_estimate"]:
            power = "could erase it"
        elif strongest["erases_interval"] and for_interval:
            power = "could bring the interval to zero, but not the estimate"
        else:
            power = "could not erase it"
        name = strongest["covariate"]
        sentences.append(f'One as strong as "{name}", the strongest covariate, {power}.')
    if values := result["e_value"]:
        sentences.append(
            f"The E-value is {values['estimate']:.2f} ({values['interval']:.2f} for the interval)."
        )
    return " ".join(sentences)
