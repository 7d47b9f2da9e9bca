"""What a referee gets: the finding, the methods, the checks and the tables."""

from collections.abc import Iterable
from dataclasses import dataclass

from ahb.diagnostics.characteristics import Medians
from ahb.fit.fit import Fit
from ahb.report.effects_table import effects_table
from ahb.report.forest_table import paper_forest
from ahb.report.methods import CITATION, methods_paragraph
from ahb.report.printed import PrintedTable
from ahb.report.safe_checks import safe_verdict
from ahb.report.table_one import table_one
from ahb.report.withholding import unnamed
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
        *filter(None, [paper_forest(fit, annotations, small_groups)]),
    )
    if small_groups:
        named, verdict = fit, worded_verdict(fit, annotations.placebos, annotations.stability)
    else:
        named, verdict = unnamed(fit), safe_verdict(fit, annotations)
    findings = [(each["level"], each["text"]) for each in verdict["findings"]]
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
