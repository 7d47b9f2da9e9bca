"""The checks' results in the present labels. They are worked out, and stored, in raw names."""

from dataclasses import replace
from typing import Any, TypeVar, cast

from ahb.amounts import Amounts
from ahb.diagnostics.placebo import placebo_text
from ahb.diagnostics.results import Placebo, Sensitivity, Stability, Verdict
from ahb.diagnostics.stability import stability_text
from ahb.diagnostics.verdict import verdict
from ahb.findings import Finding
from ahb.fit.fit import Fit
from ahb.wording.text import finding_text

Record = TypeVar("Record")
_TEXTS = ("text", "notes", "reason", "note")


def worded(fit: Fit, record: Record) -> Record:
    """A copy of a check's result with its sentences in labels. Its other fields keep raw names."""

    def reworded(text: Any) -> Any:
        if isinstance(text, list):
            return [finding_text(fit, each) for each in text]
        return finding_text(fit, text) if isinstance(text, str) else text

    fields = cast(dict[str, Any], record)
    return cast(Record, fields | {key: reworded(fields[key]) for key in _TEXTS if key in fields})


def worded_findings(fit: Fit) -> tuple[Finding, ...]:
    return tuple(replace(each, text=finding_text(fit, each.text)) for each in fit.findings)


def worded_placebo(fit: Fit, found: Placebo) -> Placebo:
    return worded(fit, _in_points(found))


def worded_stability(fit: Fit, found: Stability) -> Stability:
    return worded(fit, _in_amounts(fit, found))


def worded_verdict(
    fit: Fit,
    placebos: list[Placebo] | None = None,
    stability: Stability | None = None,
    sensitivity: Sensitivity | None = None,
) -> Verdict:
    found = verdict(
        fit,
        placebo=list(map(_in_points, placebos or ())),
        sensitivity=sensitivity,
        stability=stability and _in_amounts(fit, stability),
    )
    return found | {"findings": [worded(fit, each) for each in found["findings"]]}


def failed_text(found: Verdict) -> str:
    """For what is built on the match. Empty unless a check failed."""
    return (
        "The match failed a check, so any effect here may mislead. Read the run's diagnostics "
        "before you act on it."
    ) * (found["level"] == "problem")


# Older files hold these sentences with risks as shares, so they are written again from the numbers.
def _in_points(found: Placebo) -> Placebo:
    if found["treated_risk"] is None or found["se"] < 1e-9:
        return found
    return found | {"text": placebo_text(found, Amounts.for_error(found["se"], True, None))}


def _in_amounts(fit: Fit, found: Stability) -> Stability:
    """The outcome's unit may have been edited too."""
    return found | {"text": stability_text(fit, found["runs"], found["stable"])}
