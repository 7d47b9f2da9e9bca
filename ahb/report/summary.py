"""The headline that a report and a notebook share."""

from typing import Any

import pandas as pd

from ahb.diagnostics.balance import step_gaps
from ahb.fit.fit import Fit
from ahb.fit.unit import NO_MATCHES
from ahb.report.templating import render
from ahb.wording import sentences
from ahb.wording.account import account_sum, mending_sentence
from ahb.wording.checks import worded_findings
from ahb.wording.counting import counting_note
from ahb.wording.sampling import weighted
from ahb.wording.survival import survival_sentences
from ahb.wording.text import gap_text

_STEP_MEANINGS = {
    "unmatched": "The plain difference between the arms",
    "boxes": "Each unit against all of the other arm in its box",
    "matches": "Each unit against its closest matches there",
    "balanced": "The same, weighted for balance and adjusted",
}


def headline(fit: Fit, bounded: pd.DataFrame | None = None) -> dict[str, Any]:
    """`bounded` is a mask of the `step_gaps` to give only as bounds."""
    effect, show = fit.effect, fit.amounts
    return {
        "sentence": sentences.headline_sentence(fit),
        "risks": sentences.risks_sentence(fit),
        "estimate": show(effect.estimate, signed=True),
        "interval": show.interval(effect.low, effect.high),
        "counts": sentences.row_counts(fit),
        "analysed": fit.flow[-1],
        "steps": _steps(fit, bounded),
        "comparison_sentence": _comparison(fit),
        "account": account_sum(fit),
        "mending": mending_sentence(fit, bounded),
    }


def _comparison(fit: Fit) -> str:
    if not fit.has_matches:
        return NO_MATCHES
    closest = f"the {fit.settings.n_matches:,} closest units" if fit.settings.adjust else "all"
    return (
        f"Each unit is compared with {closest} of the other arm in its box, and the effect is the "
        f"{weighted(fit, 'mean of those differences')}. {counting_note(fit)}"
    ).strip()


def _steps(fit: Fit, bounded: pd.DataFrame | None) -> list[dict[str, Any]]:
    show, gaps = fit.amounts, step_gaps(fit)
    meanings = _STEP_MEANINGS | {"unmatched": weighted(fit, _STEP_MEANINGS["unmatched"])}
    return [
        {
            "label": sentences.STEP_LABELS[step],
            "meaning": meanings[step],
            "estimate": show(effect.estimate, signed=True),
            "interval": show.interval(effect.low, effect.high),
            "worst_smd": gap_text(
                gaps[step].max(), bounded is not None and bounded[step][gaps[step].idxmax()]
            ),
            "reported": effect is fit.effect,
        }
        for step, effect in fit.steps.items()
    ]


def notebook_summary(fit: Fit) -> str:
    return render(
        "notebook.html",
        **headline(fit),
        findings=worded_findings(fit),
        survival=survival_sentences(fit),
        proof=sentences.proof_sentence(fit),
    )
