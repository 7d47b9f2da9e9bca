"""The report's survival curves and further outcomes."""

import json
from typing import Any

from ahb.diagnostics.curves import survival_curves
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.plots.outcomes import outcomes_plot
from ahb.plots.survival import survival_plot
from ahb.report.curves import pooled_curve
from ahb.report.effects_table import hides_event_counts
from ahb.storage.annotations import Annotations
from ahb.wording.curves import curves_caption, ends_sentence
from ahb.wording.outcomes import COMMON_SCALE, MISSING_VALUES, NOT_ADJUSTED, outcome_lines
from ahb.wording.survival import survival_sentences


def with_outcomes(
    shown: dict[str, Any], fit: Fit, annotations: Annotations, all_units: bool
) -> dict[str, Any]:
    """The report's values, with `outcomes` and their figures added.

    A report of `all_units` holds everyone's time already, so its curves keep every step.
    """
    fewest, figures = shown["fewest"], {}
    section: dict[str, Any] = {"survival": None, "further": None}
    lines = outcome_lines(fit, annotations.outcomes)
    if follow_up := fit.outcome.follow_up:
        part = section["survival"] = {"sentences": [], "refusal": "", "pooled": not all_units}
        try:
            curves = survival_curves(fit)
        except InputError:  # its message has one person's time
            part["refusal"] = lines[0].findings[-1].text
        else:
            pooled = [c if all_units else pooled_curve(c, follow_up, fewest) for c in curves]
            if all_units or lines[0].support >= fewest:
                counts, *rest = survival_sentences(fit)
                is_safe = all_units or not hides_event_counts(fit, fewest)
                part["sentences"] = [*[counts] * is_safe, *rest, ends_sentence(fit, curves)]
            if all(pooled):
                figures["survival"] = survival_plot(fit, list(filter(None, pooled)))
                part["caption"] = curves_caption(fit, curves)
    if annotations.outcomes:
        few = [place for place, line in enumerate(lines) if line.support < fewest]
        figures["outcomes"] = outcomes_plot(lines, few)
        section["further"] = {
            "lines": lines,
            "withheld": few,
            "scale": COMMON_SCALE,
            "notes": [MISSING_VALUES, NOT_ADJUSTED],
        }
    drawn = {name: json.loads(figure.to_json()) for name, figure in figures.items()}
    return shown | {"outcomes": section, "figures": shown["figures"] | drawn}
