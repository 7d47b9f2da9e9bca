"""The headline that a report and a notebook share."""

from typing import Any

from ahb.fit.fit import Fit
from ahb.report.templating import render
from ahb.wording import sentences

_STEP_MEANINGS = {
    "unmatched": "The plain difference between the arms",
    "boxes": "Each unit against the matches in its box",
    "balanced": "The same, corrected for what still differs",
}


def headline(fit: Fit) -> dict[str, Any]:
    effect, show = fit.effect, sentences.headline_amounts(fit)
    return {
        "sentence": sentences.headline_sentence(fit),
        "risks": sentences.risks_sentence(effect),
        "estimate": show(effect.estimate, signed=True) + " points" * fit.outcome.binary,
        "interval": show.interval(effect.low, effect.high),
        "counts": sentences.row_counts(fit),
        "analysed": fit.flow[-1],
        "binary": fit.outcome.binary,
        "steps": _steps(fit),
    }


def _steps(fit: Fit) -> list[dict[str, Any]]:
    show = fit.amounts
    return [
        {
            "label": sentences.STEP_LABELS[step],
            "meaning": _STEP_MEANINGS[step],
            "estimate": show(effect.estimate, signed=True),
            "interval": show.interval(effect.low, effect.high),
            "reported": effect is fit.effect,
        }
        for step, effect in fit.steps.items()
    ]


def notebook_summary(fit: Fit) -> str:
    return render(
        "notebook.html", **headline(fit), findings=fit.findings, proof=sentences.proof_sentence(fit)
    )
