"""Rendering with every value escaped, and the headline that a report and a notebook share."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ahb.fit.fit import Fit
from ahb.wording import sentences

_STEP_MEANINGS = {
    "unmatched": "The plain difference between the arms",
    "boxes": "Each unit against the matches in its box",
    "balanced": "The same, corrected for what still differs",
}
_ENVIRONMENT = Environment(
    loader=PackageLoader("ahb.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters["whole"] = lambda number: f"{number:,.0f}"
_ENVIRONMENT.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}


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


def render(template: str, **values: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(values)
