"""What a reader of the comparison must know of sampling weights and censoring."""

from ahb.diagnostics.outcome_values import is_censored, is_weighted
from ahb.diagnostics.results import Comparison
from ahb.fit.fit import Fit
from ahb.wording.times import horizon_phrase


def comparison_notes(fit: Fit, methods: Comparison) -> list[str]:
    notes = []
    if is_weighted(fit.outcome):
        notes.append("Every method averages its units by their sampling weights.")
    notes += dict.fromkeys(str(note) for each in methods if (note := each.get("note")))
    if is_censored(fit.outcome):
        notes.append(
            f"Every method compares the risk {horizon_phrase(fit)}, on AHB's outcome weighted for "
            "censoring."
        )
    return notes
