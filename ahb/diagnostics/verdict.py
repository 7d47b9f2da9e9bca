"""The diagnostics in a few sentences, worst problem first."""

from collections.abc import Iterator
from typing import Any

from ahb.diagnostics.balance import balance
from ahb.diagnostics.models import model_fit
from ahb.diagnostics.overlap import matching_arms, overlap, poorly_matched
from ahb.fit.cautions import (
    FEWEST_EFFECTIVE_MATCHES,
    MOST_OUTSIDE_OVERLAP,
    WORST_GOOD_SMD,
    code_caution,
    match_cautions,
)
from ahb.fit.fit import Fit
from ahb.fit.words import population

LEVELS = ("problem", "caution", "ok")
WORST_TOLERABLE_SMD = 0.25
LARGEST_VARIANCE_RATIO = 2.0
LARGEST_GOOD_SHARE = 0.1  # of an arm's weight on one unit; of units poorly matched; of rows lost
LEAST_USEFUL_R2 = 0.02
_NOUNS = {"treated": "treated", "control": "controls"}

Finding = tuple[str, str, str]  # level, topic, text


def verdict(
    fit: Fit,
    *,
    placebo: dict[str, Any] | None = None,
    sensitivity: dict[str, Any] | None = None,
    stability: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """The worst `level`, a `headline`, and `findings`, each with a level, a topic and a text.

    The slower checks count if they are passed in, or if the fit remembers them.
    """
    placebo = placebo or fit.attachments.get("placebo")
    stability = stability or fit.attachments.get("stability")
    # Within a level, what can bias the estimate comes before what only makes it less precise.
    findings: list[Finding] = list(_data(fit))
    if placebo:
        findings.append(("ok" if placebo["passed"] else "problem", "placebo", placebo["text"]))
    findings += [*_balance(fit), *_overlap(fit), *_weights(fit), *_rows(fit), *_models(fit)]
    if sensitivity:
        fragile = not sensitivity["robustness_value_interval"] or any(
            benchmark["erases_interval"] for benchmark in sensitivity["benchmarks"]
        )
        findings.append(("caution" if fragile else "ok", "sensitivity", sensitivity["text"]))
    if stability:
        findings.append(
            ("ok" if stability["stable"] else "caution", "stability", stability["text"])
        )
    findings.sort(key=lambda finding: LEVELS.index(finding[0]))
    level = findings[0][0]
    count = sum(finding[0] == level for finding in findings)
    checks = "One check" if count == 1 else f"{count} checks"
    headline = {
        "problem": f"{checks} failed. Do not rely on the estimate as it stands.",
        "caution": f"No check failed. {checks} call{'s' * (count == 1)} for care.",
        "ok": "These checks found no problem. None of them can rule out a hidden confounder.",
    }[level]
    keys = ("level", "topic", "text")
    records = [dict(zip(keys, finding, strict=True)) for finding in findings]
    return {"level": level, "headline": headline, "findings": records}


def _data(fit: Fit) -> Iterator[Finding]:
    """The fit's warnings, less those about the match, which the checks below give in detail."""
    if fit.warnings:
        restated = match_cautions(fit.study, fit.units, fit.averages, fit.settings)
        doubts = set(map(code_caution, [fit.study.roles.outcome, *fit.study.names]))
        for text in fit.warnings:
            if text not in restated:
                yield "caution" if text in doubts else "problem", "data", text


def _balance(fit: Fit) -> Iterator[Finding]:
    table = balance(fit)
    # The propensity is a means to balance, and in an experiment it is only noise.
    table = table.iloc[:-1]
    gaps = table["smd_after"].abs().fillna(0)
    worst, over = gaps.max(), int((gaps > WORST_GOOD_SMD).sum())
    if over:
        way_out = "Try trimming or an exact match" if fit.settings.adjust else "Try the defaults"
        others = f" ({over} of {len(gaps)} terms are over it)" if over > 1 else ""
        text = (
            f'The arms are not balanced: "{gaps.idxmax()}" still differs by {worst:.2f} standard '
            f"deviations, where {WORST_GOOD_SMD} is the usual limit{others}. {way_out}."
        )
        yield "problem" if worst > WORST_TOLERABLE_SMD else "caution", "balance", text
    else:
        text = (
            f"The means are balanced: the largest difference is {worst:.2f} standard deviations, "
            f"against {table['smd_before'].abs().max():.2f} before matching."
        )
        yield "ok", "balance", text
    ratios = table.loc[table["kind"] != "score", "variance_ratio_after"].dropna().clip(lower=1e-12)
    factors = ratios.where(ratios >= 1, 1 / ratios)
    if factors.max() > LARGEST_VARIANCE_RATIO:
        term = factors.idxmax()
        text = (
            f'The spread of "{term}" differs: its variance among the treated is '
            f"{ratios[term]:.2f} times that among their controls, where 0.5 to 2 is usual. "
            "Try a largest box width for it."
        )
        yield "caution", "balance", text


def _overlap(fit: Fit) -> Iterator[Finding]:
    total, outside = len(fit.units), int(fit.units["poor_overlap"].sum())
    poor = len(poorly_matched(fit))
    if outside > MOST_OUTSIDE_OVERLAP * total:
        text = (
            f"{outside:,} of {total:,} matched units have a chance of treatment outside the other "
            "arm's range, so their effects lean on the model. Trimming leaves them out."
        )
        yield "problem", "overlap", text
    elif poor > LARGEST_GOOD_SHARE * total:
        text = (
            f"{poor:,} of {total:,} units are poorly matched: they lie outside the overlap, or "
            "their matches have quite different predictions. Look at their boxes."
        )
        yield "caution", "overlap", text
    else:
        text = f"{outside:,} of {total:,} matched units lie outside the other arm's range"
        yield "ok", "overlap", f"The arms {'largely ' * bool(outside)}overlap: {text}."


def _weights(fit: Fit) -> Iterator[Finding]:
    for arm, row in overlap(fit).iterrows():
        size, noun = row["ess_after"], _NOUNS[str(arm)]
        text = f"The estimate rests on the equivalent of {size:,.{int(size < 100)}f} {noun}"
        if size < FEWEST_EFFECTIVE_MATCHES:
            yield "problem", "weights", f"{text}, so it and its interval are fragile."
        elif row["largest_share"] > LARGEST_GOOD_SHARE:
            share = f"one of them carries {row['largest_share']:.0%} of the weight"
            yield "caution", "weights", f"{text}, and {share}. Check that unit's data."
        elif (arm == "treated") in matching_arms(fit):
            yield "ok", "weights", f"{text}, of {int(row['rows']):,}."


def _rows(fit: Fit) -> Iterator[Finding]:
    if len(fit.trimmed) or len(fit.unmatched):
        text = (
            f"The effect is for {population(fit)}: {len(fit.trimmed):,} were trimmed and "
            f"{len(fit.unmatched):,} have no match. It may not hold for those."
        )
        yield "caution", "rows", text
    read = fit.flow[0]
    for lost in fit.flow:
        shares = lost.treated / read.treated, lost.control / read.control
        if lost.stage == "missing outcome" and max(shares) > LARGEST_GOOD_SHARE:
            text = (
                f"The outcome is missing for {shares[0]:.0%} of the treated and {shares[1]:.0%} "
                "of the controls. If that depends on the outcome itself, the estimate is biased."
            )
            yield "caution", "rows", text


def _models(fit: Fit) -> Iterator[Finding]:
    arms = ["treated" if arm else "control" for arm in matching_arms(fit)]
    table = model_fit(fit).loc[arms].dropna(subset="r2")
    if table.empty:
        return
    arm, r2 = str(table["r2"].idxmin()), table["r2"].min()
    where = "out of sample" if table["out_of_sample"].all() else "as supplied"
    if r2 < LEAST_USEFUL_R2:
        text = (
            f"The outcome model predicts little for the {_NOUNS[arm]} (R² {r2:.2f}, {where}), so "
            "the boxes say little about who benefits. The average rests on balance alone."
        )
        yield "caution", "models", text
    else:
        text = f"The outcome model explains {r2:.0%} of the variance among the {_NOUNS[arm]}"
        yield "ok", "models", f"{text}, {where}."
