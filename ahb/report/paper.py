"""What a referee gets: the finding, the methods, the checks and the two tables."""

from collections.abc import Iterable
from dataclasses import dataclass

from ahb.diagnostics.characteristics import Medians
from ahb.diagnostics.results import FindingRecord
from ahb.diagnostics.verdict import remembered_sensitivity
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.report.effects_table import effects_table
from ahb.report.methods import CITATION, methods_paragraph
from ahb.report.printed import PrintedTable
from ahb.report.table_one import table_one
from ahb.report.withholding import hides_counts, safe_lines, unnamed
from ahb.storage.annotations import Annotations
from ahb.wording.checks import worded_verdict
from ahb.wording.options import as_fields
from ahb.wording.outcomes import outcome_lines
from ahb.wording.sentences import headline_sentence
from ahb.wording.text import column_label
from ahb.wording.times import by_horizon

LEVEL_WORDS = {"problem": "Failed", "caution": "Care", "ok": "Passed", "note": "Note"}


@dataclass(frozen=True)
class Paper:
    tables: tuple[PrintedTable, ...]
    title: str = ""
    sections: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each heading, with its paragraphs


def question(fit: Fit) -> str:
    roles = fit.study.roles
    treatment, outcome = (column_label(fit, name) for name in (roles.treatment, roles.outcome))
    return by_horizon(fit, f"The effect of {treatment} on {outcome}")


def whole_paper(
    fit: Fit, annotations: Annotations, medians: Medians = None, small_groups: bool = False
) -> Paper:
    tables = (
        table_one(fit, medians, small_groups),
        effects_table(fit, annotations.outcomes, small_groups),
    )
    named, hidden = fit if small_groups else unnamed(fit), remembered_sensitivity(fit)
    verdict = worded_verdict(named, annotations.placebos, annotations.stability, hidden)
    is_vague = not small_groups and hides_counts(safe_lines(fit, medians))
    findings = [(each["level"], _text(each, is_vague)) for each in verdict["findings"]]
    further = [
        (each.level, each.text)
        for line in outcome_lines(fit, annotations.outcomes)
        for each in line.named_findings
    ]
    sections = (
        ("Finding", (headline_sentence(named),)),
        ("Methods", (*methods_paragraph(named, annotations).split("\n\n"), CITATION)),
        ("Checks", (verdict["headline"], *_judged(findings))),
        # Apart, since the verdict is on the headline alone.
        *[("Checks of the further outcomes", _judged(further))] * bool(further),
    )
    return Paper(tables, annotations.name or question(fit), sections)


def _judged(findings: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    return tuple(f"{LEVEL_WORDS[level]}: {as_fields(text)}" for level, text in findings)


def _text(finding: FindingRecord, is_vague: bool) -> str:
    """The largest SMD is often a small level's, and would give its counts away."""
    if not is_vague or finding["code"] != "balance.means":
        return finding["text"]
    gap = f"by more than {WORST_GOOD_SMD} standard deviations after matching"
    if finding["level"] == "ok":
        return f"The means are balanced: no term differs {gap}."
    return f"The arms are not balanced: some terms differ {gap}. Table 1 may pool them."
