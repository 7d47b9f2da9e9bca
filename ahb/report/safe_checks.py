"""The checks as a report or a paper gives them, without the figures that its tables withhold."""

import pandas as pd

from ahb.diagnostics.balance import step_gaps, term_gaps
from ahb.diagnostics.outcome_values import observed_values
from ahb.diagnostics.results import FindingRecord, Sensitivity, Verdict
from ahb.diagnostics.sensitivity import sensitivity_text
from ahb.diagnostics.verdict import remembered_sensitivity
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.matching.smd import listed_terms
from ahb.memo import per_fit
from ahb.report.disclosure import fewest_rows, mean_is_safe
from ahb.report.withholding import safe_lines, shown_terms, unnamed
from ahb.storage.annotations import Annotations
from ahb.wording.checks import worded_verdict
from ahb.wording.text import column_label


def outcome_means_are_safe(fit: Fit) -> bool:
    y, t, fewest = observed_values(fit.outcome), fit.study.t, fewest_rows(fit)
    return all(mean_is_safe(y[arm], fit.weights[arm], fewest) for arm in (t, ~t))


@per_fit
def safe_sensitivity(fit: Fit) -> Sensitivity:
    """An E-value gives the risk ratio, which with the difference gives both risks."""
    found = remembered_sensitivity(fit)
    if outcome_means_are_safe(fit):
        return found
    found = found | {"e_value": None}
    return found | {"text": sensitivity_text(found)}


@per_fit
def exact_terms(fit: Fit) -> frozenset[str]:
    """The names of the terms whose SMD may be given. Another's would give its counts away."""
    return frozenset(term.name for term in shown_terms(fit, safe_lines(fit, None)))


@per_fit
def bounded_gaps(fit: Fit) -> pd.DataFrame:
    """A mask of the `step_gaps` that may be given only as a bound."""
    exact, blind = [t.name in exact_terms(fit) for t in listed_terms(fit.study)], unnamed(fit)
    gaps = step_gaps(blind)
    return gaps != term_gaps(blind)[exact].groupby("covariate").max().reindex(gaps.index)


def safe_verdict(fit: Fit, annotations: Annotations) -> Verdict:
    found = worded_verdict(
        unnamed(fit), annotations.placebos, annotations.stability, safe_sensitivity(fit)
    )
    findings = [
        _safe_balance(fit, each) if each["code"] == "balance.means" else each
        for each in found["findings"]
    ]
    return found | {"findings": findings}


def _safe_balance(fit: Fit, finding: FindingRecord) -> FindingRecord:
    gaps, bounded = step_gaps(unnamed(fit)), bounded_gaps(fit)
    step, worst = "balanced" if fit.settings.adjust else "boxes", gaps.idxmax()
    limit = f"by more than {WORST_GOOD_SMD} standard deviations"
    if finding["level"] == "ok":
        if any(bounded.at[worst[each], each] for each in ("unmatched", step)):
            return finding | {"text": f"The means are balanced: no term differs {limit}."}
    elif bounded.at[worst[step], step] and gaps[step].max() > WORST_GOOD_SMD:
        text = (
            f'The arms are not balanced: "{column_label(fit, worst[step])}" still differs {limit}, '
            "in a group that Table 1 pools or withholds. Look there for any other terms."
        )
        return finding | {"text": text}
    return finding
