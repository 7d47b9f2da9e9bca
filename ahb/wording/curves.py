"""What is said under the survival curves."""

from collections.abc import Sequence

from ahb.diagnostics.curves import Curve
from ahb.fit.fit import Fit
from ahb.wording.times import time_text


def curves_caption(fit: Fit, curves: Sequence[Curve]) -> str:
    follow_up = fit.outcome.follow_up
    assert follow_up
    sources = "the matches" + " and the sampling" * (fit.outcome.sampling is not None)
    censoring = " and for censoring" * bool(follow_up.censored.any())
    text = (
        f"Kaplan-Meier curves, weighted by {sources}{censoring}, with pointwise 95% bands. The "
        "number at risk counts the units that were still followed and without the event."
    )
    if not fit.weights.all():
        text += " A matched arm counts only the rows that have any weight."
    if any(curve.is_weighted for curve in curves):
        text += f" A weighted line adds up their weights from {sources}."
    return text


def ends_sentence(fit: Fit, curves: Sequence[Curve]) -> str:
    """The curves' risks at the horizon, and why they need not be the headline's."""
    show, effect = fit.outcome_amounts, fit.effect
    assert fit.outcome.follow_up
    ends = [show(1 - curve.points["survival"].iloc[-1]) for curve in curves if curve.matched]
    text = (
        f"At {time_text(fit, fit.outcome.follow_up.horizon)} the curves give a risk of {ends[0]} "
        f"with treatment and {ends[1]} without"
    )
    if ends == [show(risk or 0) for risk in (effect.treated_risk, effect.control_risk)]:
        return f"{text}, as the headline does."
    uses = ["adjusts for what still differs between a unit and its matches"] * fit.settings.adjust
    if fit.outcome.follow_up.censored.any():
        uses.append("counts each censored unit at its modelled risk")
    return (
        f"{text}. The headline's risks differ, because it also "
        f"{', and '.join(uses)}. The curves, the restricted mean and the hazard ratio use the "
        "weights alone."
    )
