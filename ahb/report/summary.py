"""The headline and the two small tables behind it, for the report and for a notebook."""

from typing import Any

from ahb.fit import words
from ahb.fit.fit import Fit
from ahb.report.templating import render

_STEP_MEANINGS = {
    "unmatched": "The plain difference between the arms",
    "boxes": "Each unit against the matches in its box",
    "balanced": "The same, corrected for what still differs",
}


def headline(fit: Fit) -> dict[str, Any]:
    effect, show, factor, unit = fit.effect, words.amounts(fit), 1, ""
    if fit.study.binary:
        show, factor, unit = words.Amounts(show.decimals - 2), 100, " points"
    return {
        "finding": words.finding(fit),
        "risks": words.risks(effect),
        "estimate": show(factor * effect.estimate, signed=True) + unit,
        "interval": show.interval(factor * effect.low, factor * effect.high),
        "counts": words.row_counts(fit),
        "analysed": fit.flow[-1],
        "binary": fit.study.binary,
        "steps": _steps(fit),
    }


def _steps(fit: Fit) -> list[dict[str, Any]]:
    show = words.amounts(fit)
    return [
        {
            "label": words.STEP_LABELS[step],
            "meaning": _STEP_MEANINGS[step],
            "estimate": show(effect.estimate, signed=True),
            "interval": show.interval(effect.low, effect.high),
            "reported": effect is fit.effect,
        }
        for step, effect in fit.averages.steps.items()
    ]


def notebook_summary(fit: Fit) -> str:
    return render("notebook.html", **headline(fit), warnings=fit.warnings, proof=words.proof(fit))
