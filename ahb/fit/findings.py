"""What a reader must be told beside the headline."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ahb.findings import Finding
from ahb.matching.matching import effective_size
from ahb.matching.smd import worst_smd
from ahb.study.estimand import ARM_NOUNS
from ahb.study.screening import repeated_rows, screen_covariates
from ahb.study.study import Study
from ahb.tables.profile import likely_missing_code

WORST_GOOD_SMD = 0.1
WORST_TOLERABLE_SMD = 0.25
FEWEST_EFFECTIVE_MATCHES = 10
MOST_OUTSIDE_OVERLAP = 0.1


def data_findings(study: Study) -> list[Finding]:
    """Covariates that should not be, copied rows, and likely codes for missing."""
    findings = [*screen_covariates(study), *repeated_rows(study)]
    numbers = {c.name: study.values(c.name) for c in study.covariates if c.kind == "number"}
    for name, values in ({study.outcome.name: study.outcome.values} | numbers).items():
        if found := likely_missing_code(
            name, *np.unique(values[~np.isnan(values)], return_counts=True)
        ):
            # This one goes into reports, so it names no value: the value may be one person's.
            text = (
                f'The lowest or highest value of "{name}" stands apart and looks like a code for '
                "missing. If it is one, declare it a missing code."
            )
            findings.append(replace(found, text=text))
    return findings


def balance_finding(term: str, smd: float, adjusted: bool, others: str = "") -> Finding:
    """For a term that is over the limit."""
    text = (
        f'The arms are not balanced: "{term}" still differs by {smd:.2f} standard deviations, '
        f"where {WORST_GOOD_SMD} is the usual limit{others}. "
        + ("Try trimming or an exact match." if adjusted else "Try the default settings.")
    )
    return Finding("balance.means", "problem" if smd > WORST_TOLERABLE_SMD else "caution", text)


def overlap_finding(units: pd.DataFrame) -> Finding | None:
    if (outside := units["poor_overlap"].sum()) <= MOST_OUTSIDE_OVERLAP * len(units):
        return None
    text = (
        f"{outside:,} of {len(units):,} matched units have a chance of treatment outside the "
        "other arm's range, so their effects lean on the model. Trimming leaves them out."
    )
    return Finding("overlap.outside", "problem", text)


def size_finding(size: float, arm: bool) -> Finding | None:
    if size >= FEWEST_EFFECTIVE_MATCHES:
        return None
    text = (
        f"The estimate rests on the equivalent of {size:.1f} {ARM_NOUNS[arm]}, so it and its "
        "interval are fragile. More data or fewer covariates would help."
    )
    return Finding("weights.effective_size", "problem", text)


def match_findings(
    study: Study, units: pd.DataFrame, weights: np.ndarray, adjusted: bool
) -> list[Finding]:
    smd, term = worst_smd(study, weights)
    # A placebo's findings go into reports, so this names the covariate: a level may be rare.
    name = str(term and term.covariate)
    findings = [
        balance_finding(name, smd, adjusted) if smd > WORST_GOOD_SMD else None,
        overlap_finding(units),
        *(size_finding(effective_size(weights[study.t == arm]), arm) for arm in (False, True)),
    ]
    return [finding for finding in findings if finding]
