"""The briefing's line for each further outcome."""

from collections.abc import Sequence
from typing import Any

from ahb.diagnostics.outcome_records import OutcomeRecord
from ahb.fit.fit import Fit
from ahb.report.briefing.trust import own_words
from ahb.report.briefing.words import is_clear, range_text
from ahb.roles import LONGEST_LABEL
from ahb.wording.outcomes import OutcomeLine, outcome_line
from ahb.wording.text import abridged

WARNINGS = {
    "data.copy_of_outcome": "The matching used a near copy of it.",
    "data.formula": "It can be worked out from what the matching used.",
    "data.missing_code": 'One of its values may be a code for "unknown".',
    "data.unseen": "Some events came to light after contact was lost.",
    "outcome.missing": "It is unknown for many.",
    "outcome.lopsided": "It is unknown more often on one side.",
    "outcome.no_curve": "One side was not followed for the whole period.",
    "balance.means": "Among those for whom it is known, the two sides are not alike.",
    "weights.effective_size": "It rests on very few.",
    "weights.follow_up": "Too few were followed for the whole period.",
}


def further_lines(fit: Fit, records: Sequence[OutcomeRecord]) -> list[dict[str, Any]]:
    """Only differences, which the rules for small groups never withhold."""
    return [_line(outcome_line(fit, record)) for record in records]


def _line(line: OutcomeLine) -> dict[str, Any]:
    effect, levels = line.effect, {each.level for each in line.findings}
    reading = "Lowered" if effect.estimate < 0 else "Raised"
    if not is_clear(effect.low, effect.high):
        reading = "Inconclusive"
    warnings = [WARNINGS.get(each.code) or own_words(each) for each in line.findings]
    label = abridged(line.label, 2 * LONGEST_LABEL)
    return {
        "label": label if line.kind == "quantity" else f"{label} (chance)",
        "reading": "Do not rely on it" if "problem" in levels else reading,
        "level": next((level for level in ("problem", "caution") if level in levels), "note"),
        "effect": line.effect_text,
        "range": range_text(line.amounts, effect.low, effect.high),
        "warnings": " ".join(dict.fromkeys(warnings)),
    }
