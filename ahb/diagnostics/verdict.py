"""The diagnostics in a few sentences, worst problem first."""

from collections.abc import Iterator, Sequence

from ahb.diagnostics import sensitivity as confounding
from ahb.diagnostics.balance import balance
from ahb.diagnostics.models import model_fit
from ahb.diagnostics.outcome_values import is_weighted
from ahb.diagnostics.overlap import ARMS, overlap, poorly_matched
from ahb.diagnostics.results import FindingRecord, Placebo, Sensitivity, Stability, Verdict
from ahb.findings import SEVERITIES, Finding, Severity
from ahb.fit.findings import (
    WORST_GOOD_SMD,
    balance_finding,
    follow_up_findings,
    overlap_finding,
    size_finding,
)
from ahb.fit.fit import Fit
from ahb.memo import per_numbers
from ahb.study.estimand import ARM_NOUNS

LARGEST_VARIANCE_RATIO = 2.0
LARGEST_GOOD_SHARE = 0.1  # of an arm's weight on one unit; of units poorly matched; of rows lost
LEAST_USEFUL_R2 = 0.02

remembered_sensitivity = per_numbers(confounding.sensitivity)


def verdict(
    fit: Fit,
    *,
    placebo: Placebo | Sequence[Placebo] | None = None,
    sensitivity: Sensitivity | None = None,
    stability: Stability | None = None,
) -> Verdict:
    """The worst `level`, a `headline`, and the `findings`.

    The sensitivity analysis always counts. The checks that match again count if they are given.
    """
    # Within a level, what can bias the estimate comes before what only makes it less precise.
    # The fit's other findings are about the match, which is checked here in more detail.
    findings = [finding for finding in fit.findings if finding.topic == "data"]
    level: Severity
    for each in listed(placebo):
        level = "ok" if each["passed"] else "problem"
        findings.append(Finding("placebo.effect", level, each["text"]))
    findings += [*_balance(fit), _overlap(fit), *_weights(fit), *_rows(fit), *_models(fit)]
    sensitivity = sensitivity or remembered_sensitivity(fit)
    erased = any(benchmark["erases_interval"] for benchmark in sensitivity["benchmarks"])
    level = "caution" if erased or not sensitivity["robustness_value_interval"] else "ok"
    findings.append(Finding("sensitivity.bound", level, sensitivity["text"]))
    if stability:
        level = "ok" if stability["stable"] else "caution"
        findings.append(Finding("stability.shift", level, stability["text"]))
    findings.sort(key=lambda finding: SEVERITIES.index(finding.level))
    level = findings[0].level
    count = sum(finding.level == level for finding in findings)
    checks = "One check" if count == 1 else f"{count} checks"
    headline = {
        "problem": f"{checks} failed. Do not rely on the estimate as it stands.",
        "caution": f"No check failed. {checks} call{'s' * (count == 1)} for care.",
        "ok": "These checks found no problem. None of them can rule out a hidden confounder.",
    }[level]
    records = [
        FindingRecord(level=f.level, topic=f.topic, code=f.code, text=f.text) for f in findings
    ]
    return {"level": level, "headline": headline, "findings": records}


def listed(placebo: Placebo | Sequence[Placebo] | None) -> Sequence[Placebo]:
    return placebo if isinstance(placebo, Sequence) else [placebo] if placebo else []


def _balance(fit: Fit) -> Iterator[Finding]:
    table = balance(fit)
    # The propensity is a means to balance, and in an experiment it is only noise.
    table = table.iloc[:-1]
    gaps = table["smd_after"].abs().fillna(0)
    worst, over = gaps.max(), int((gaps > WORST_GOOD_SMD).sum())
    if over:
        others = f" ({over} of {len(gaps)} terms are over it)" if over > 1 else ""
        yield balance_finding(str(gaps.idxmax()), worst, fit.settings.adjust, others)
    else:
        text = (
            f"The means are balanced: the largest difference is {worst:.2f} standard deviations, "
            f"against {table['smd_before'].abs().max():.2f} before matching."
        )
        yield Finding("balance.means", "ok", text)
    ratios = table.loc[table["kind"] != "score", "variance_ratio_after"].dropna().clip(lower=1e-12)
    factors = ratios.where(ratios >= 1, 1 / ratios)
    if factors.max() > LARGEST_VARIANCE_RATIO:
        term = factors.idxmax()
        text = (
            f'The spread of "{term}" differs: its variance among the treated is '
            f"{ratios[term]:.2f} times that among their controls, where 0.5 to 2 is usual. "
            "Try a largest box width for it."
        )
        yield Finding("balance.variance", "caution", text)


def _overlap(fit: Fit) -> Finding:
    if finding := overlap_finding(fit.study.t, fit.predictions.logit, fit.matching.focal_weights):
        return finding
    total, outside = len(fit.focal), fit.units["poor_overlap"].sum()
    poor = poorly_matched(fit)["row"].to_numpy()
    if (share := fit.matching.focal_weights[poor].sum() / total) > LARGEST_GOOD_SHARE:
        heavy = f", with {share:.0%} of the weight," * is_weighted(fit.outcome)
        text = (
            f"{len(poor):,} of {total:,} units{heavy} are poorly matched: they lie outside the "
            "overlap, or their matches have quite different predictions. Look at their boxes."
        )
        return Finding("overlap.poorly_matched", "caution", text)
    text = f"{outside:,} of {total:,} matched units lie outside the other arm's range"
    return Finding(
        "overlap.outside", "ok", f"The arms {'largely ' * bool(outside)}overlap: {text}."
    )


def _weights(fit: Fit) -> Iterator[Finding]:
    yield from follow_up_findings(fit.study, fit.weights)
    for name, row in overlap(fit).iterrows():
        size, arm = row["ess_after"], ARMS[str(name)]
        text = (
            f"The estimate rests on the equivalent of {size:,.{int(size < 100)}f} {ARM_NOUNS[arm]}"
        )
        if finding := size_finding(size, arm):
            yield finding
        elif row["largest_share"] > LARGEST_GOOD_SHARE:
            share = f"one of them carries {row['largest_share']:.0%} of the weight"
            yield Finding(
                "weights.heavy", "caution", f"{text}, and {share}. Check that unit's data."
            )
        elif arm in fit.study.estimand.match_arms:
            yield Finding("weights.effective_size", "ok", f"{text}, of {int(row['rows']):,}.")


def _rows(fit: Fit) -> Iterator[Finding]:
    if len(fit.focal) < fit.wanted:
        rest = [f"{count:,} {stage}" for stage, count in fit.study.unrepresented.items()]
        counts = {
            "trimmed": len(fit.trimmed),
            "without a match": len(fit.unmatched) - len(fit.undecided),
            "undecided (a higher `max_nodes` may match them)": len(fit.undecided),
        }
        rest += [f"{count:,} {what}" for what, count in counts.items() if count]
        text = (
            f"The effect is for {fit.population}. It may not hold for the rest: {', '.join(rest)}."
        )
        yield Finding("rows.dropped", "caution", text)
    read = fit.flow[0]
    for lost in fit.flow:
        shares = lost.treated / read.treated, lost.control / read.control
        if lost.stage == "missing outcome" and max(shares) > LARGEST_GOOD_SHARE:
            text = (
                f"The outcome is missing for {shares[0]:.0%} of the treated and {shares[1]:.0%} "
                "of the controls. If that depends on the outcome itself, the estimate is biased."
            )
            yield Finding("rows.missing_outcome", "caution", text)


def _models(fit: Fit) -> Iterator[Finding]:
    arms = ["treated" if arm else "control" for arm in fit.study.estimand.match_arms]
    table = model_fit(fit).loc[arms].dropna(subset="r2")
    if table.empty:
        return
    noun, r2 = ARM_NOUNS[ARMS[str(table["r2"].idxmin())]], table["r2"].min()
    where = "out of sample" if table["out_of_sample"].all() else "as supplied"
    if r2 < LEAST_USEFUL_R2:
        text = (
            f"The outcome model predicts little for the {noun} (R² {r2:.2f}, {where}), so "
            "the boxes say little about who benefits. The average rests on balance alone."
        )
        yield Finding("models.r2", "caution", text)
    else:
        text = f"The outcome model explains {r2:.0%} of the variance among the {noun}"
        yield Finding("models.r2", "ok", f"{text}, {where}.")
