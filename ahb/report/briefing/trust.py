"""The checks in plain words, by code and level. One that has no such words keeps its own."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ahb.diagnostics.balance import step_gaps
from ahb.diagnostics.overlap import poorly_matched
from ahb.diagnostics.results import Sensitivity
from ahb.findings import SEVERITIES, Finding, Severity
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.matching.matching import effective_size
from ahb.report.briefing.hidden import hidden_text
from ahb.report.briefing.words import Words, is_clear, named
from ahb.storage.annotations import Annotations
from ahb.wording.checks import worded_findings, worded_verdict
from ahb.wording.options import as_fields

HIDDEN = "sensitivity.bound"
_HEADLINES = {
    "problem": "Do not rely on this result as it stands.",
    "caution": "Use this result with care.",
    "ok": "The checks found no problem.",
}
# {columns} are those that the findings name. The other fields are in `_FIELDS`.
WARNINGS = {
    "data.copy_of_outcome": "The matching used {columns}, which nearly repeats the outcome. That "
    "can hide a real effect.",
    "data.formula": "The outcome can be worked out from {columns}, which the matching used. That "
    "can hide a real effect.",
    "data.separates_arms": "The two groups barely overlap on {columns}, so few {people} have "
    "anyone truly comparable.",
    "data.id": "The matching used {columns}, which looks like a reference number and says nothing "
    "about who is alike.",
    "data.repeated_rows": "Many entries in the data are exact copies. If they are the same "
    "{people} counted twice, the result is less sure than it looks.",
    "data.missing_code": 'An extreme value in {columns} may be a code for "unknown". It was taken '
    "as a real number, which could distort the result.",
    "data.incomplete": "Those with no value for {columns} were left out, so the result may not "
    "hold for them.",
    "data.blank_cluster": "Some entries have no value for {columns} and were taken as unrelated, "
    "so the range may be too narrow.",
    "data.unseen": "Events came to light for some {people} after contact was lost, which can make "
    "both groups' chances look too high.",
    "data.blank_level": 'Blanks in {columns} were taken to mean "none". If they mean "unknown", '
    "the match on it is weaker than it looks.",
    "data.codes": "The numbers in {columns} were read as names of categories, not as amounts.",
    "data.clusters": "Some entries belong together, and the range allows for that.",
    "placebo.effect": 'In a dummy test, the same method found an "effect" on {columns}, where '
    "there can be none. The real result may be wrong too.",
    "balance.means": "Even after matching, the two sides differ in {apart}, which may account for "
    "some of the gap.",
    "balance.variance": "On at least one characteristic, one side is much more varied than the "
    "other.",
    "overlap.outside": "{outside} of the {focal} {people} have no close counterpart in the other "
    "group, so their part of the result rests more on calculation than on comparison.",
    "overlap.poorly_matched": "The matches are poor for {poor} of the {focal} {people}.",
    "weights.effective_size": "One side of the comparison rests on the equivalent of only {size} "
    "{people}, so the result and its range are fragile.",
    "weights.heavy": "A single {person} counts for more than a tenth of one side, so an error in "
    "that one entry could move the result.",
    "weights.follow_up": "Too few {people} were followed for the whole period, so the figure for "
    "its end is fragile.",
    "rows.dropped": "The result covers {focal} of the {wanted} {people} it was meant for, and may "
    "not hold for the rest.",
    "rows.missing_outcome": "The outcome is unknown for over a tenth of one group. If those "
    "{people} fared differently, the result is off.",
    "models.r2": "What was recorded says little about how {people} fare, so the matching may miss "
    "what matters.",
    "stability.shift": "When the analysis was repeated with other technical choices, the estimate "
    "moved noticeably: from {reruns}.",
}
PASSES = {
    "placebo.effect": "In a dummy test on {columns}, where there can be no effect, the same method "
    "rightly found no clear one.",
    "balance.means": "After matching, the two sides are alike on average in everything that was "
    "matched.",
    "overlap.outside": "{covered} of the {people} in the result have counterparts in the other "
    "group.",
    "weights.effective_size": "The result does not hang on a handful: each side counts as at "
    "least {size} {people}.",
    "models.r2": "What was recorded does help to predict how {people} fare.",
    "stability.shift": "Repeating the analysis with other technical choices gave much the same "
    "answer.",
}


class Check(NamedTuple):
    code: str
    level: Severity
    text: str


class _Run(NamedTuple):
    fit: Fit
    annotations: Annotations


def trust(
    fit: Fit, annotations: Annotations, sensitivity: Sensitivity, words: Words
) -> dict[str, Any]:
    """The `checks` come worst first. That on hidden influences is apart, as it always shows."""
    findings = sorted(
        _findings(fit, annotations, sensitivity), key=lambda each: SEVERITIES.index(each.level)
    )
    together: dict[tuple[str, Severity], list[Finding]] = {}
    for each in findings:
        together.setdefault((each.code, each.level), []).append(each)
    # The verdict judges each arm's size apart, and the words for a pass speak of both.
    if any(each.topic == "weights" and each.level != "ok" for each in findings):
        together.pop(("weights.effective_size", "ok"), None)
    run, level = _Run(fit, annotations), findings[0].level
    checks = [
        Check(*key, text)
        for key, alike in together.items()
        if key[0] != HIDDEN
        for text in _texts(run, words, alike)
    ]
    hidden = next(each.level for each in findings if each.code == HIDDEN)
    return {
        "level": level,
        "headline": _HEADLINES[level],
        "reason": _reason(fit, sensitivity, checks),
        "failed": [each for each in checks if each.level == "problem"],
        "checks": [each for each in checks if each.level != "problem"],
        "hidden": Check(HIDDEN, hidden, hidden_text(fit, sensitivity)),
    }


def own_words(finding: Finding) -> str:
    return f"In the analyst's terms: {as_fields(finding.text)}"


def _findings(fit: Fit, annotations: Annotations, sensitivity: Sensitivity) -> Iterator[Finding]:
    """The verdict's, with their columns, and any of the fit's that the verdict does not know."""
    placebos, own = annotations.placebos, worded_findings(fit)
    records = worded_verdict(fit, placebos, annotations.stability, sensitivity)["findings"]
    columns = {each.text: each.columns for each in own}
    for each in records:
        names = columns.get(each["text"], ())
        if each["code"] == "placebo.effect":
            names = tuple(p["outcome"] for p in placebos if p["passed"] == (each["level"] == "ok"))
        yield Finding(each["code"], each["level"], each["text"], names)
    yield from (each for each in own if each.topic != "data" and each.code not in WARNINGS)


def _texts(run: _Run, words: Words, alike: list[Finding]) -> list[str]:
    """One for all the findings of a code and a level, if there are plain words for them."""
    text = (PASSES if alike[0].level == "ok" else WARNINGS).get(alike[0].code)
    if text is None:
        return [own_words(each) for each in alike]
    columns = named(run.fit, (name for each in alike for name in each.columns))
    fields = {name: field(run) for name, field in _FIELDS.items() if f"{{{name}}}" in text}
    return [text.format(columns=columns or "part of the data", **words._asdict(), **fields)]


def _reason(fit: Fit, sensitivity: Sensitivity, checks: list[Check]) -> str:
    """What a reader who stops after the finding must still know."""
    reasons = [each.text for each in checks if each.level == "caution"]
    strongest = next(iter(sensitivity["benchmarks"]), None)
    if strongest and strongest["erases_interval"] and is_clear(fit.effect.low, fit.effect.high):
        name = named(fit, [strongest["covariate"]])
        harm = f"if as strong as {name}, could put it in doubt"
        if strongest["erases_estimate"]:
            harm = f"even if weaker than {name}, could explain all of it"
        reasons.insert(0, f"An unrecorded difference between the groups, {harm}.")
    if not reasons:
        return "The groups could still differ in something that was not recorded."
    return reasons[0] + " See also the cautions below." * (len(reasons) > 1)


def _apart(run: _Run) -> str:
    gaps = step_gaps(run.fit)["balanced" if run.fit.settings.adjust else "boxes"]
    names = gaps[gaps > WORST_GOOD_SMD].sort_values(ascending=False, kind="stable").index
    return named(run.fit, names) or "how they would be expected to fare"


def _size(run: _Run) -> str:
    fit = run.fit
    size = min(effective_size(fit.weights[fit.study.t == arm]) for arm in (True, False))
    return f"{int(size + 1e-6):,}"


def _covered(run: _Run) -> str:
    outside = run.fit.units["poor_overlap"].mean()
    return "All" if not outside else "Nearly all" if outside < 0.05 else "Most"


def _reruns(run: _Run) -> str:
    assert run.annotations.stability
    estimates = [each["estimate"] for each in run.annotations.stability["runs"]]
    return run.fit.amounts.interval(min(estimates), max(estimates))


_FIELDS: dict[str, Callable[[_Run], str]] = {
    "apart": _apart,
    "size": _size,
    "covered": _covered,
    "reruns": _reruns,
    "focal": lambda run: f"{len(run.fit.focal):,}",
    "wanted": lambda run: f"{run.fit.wanted:,}",
    "outside": lambda run: f"{run.fit.units['poor_overlap'].sum():,}",
    "poor": lambda run: f"{len(poorly_matched(run.fit)):,}",
}
