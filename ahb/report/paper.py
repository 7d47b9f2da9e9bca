"""What a referee gets: the finding, the methods, the checks and the two tables."""

from dataclasses import dataclass

from ahb.diagnostics.characteristics import Medians
from ahb.fit.fit import Fit
from ahb.report.disclosure import fewest_rows, without_names
from ahb.report.effects_table import effects_table
from ahb.report.methods import CITATION, methods_paragraph
from ahb.report.printed import PrintedTable
from ahb.report.table_one import table_one
from ahb.storage.annotations import Annotations
from ahb.wording.checks import worded_verdict
from ahb.wording.options import as_fields
from ahb.wording.outcomes import outcome_lines
from ahb.wording.sentences import headline_sentence
from ahb.wording.text import column_label

LEVEL_WORDS = {"problem": "Failed", "caution": "Care", "ok": "Passed", "note": "Note"}


@dataclass(frozen=True)
class Paper:
    tables: tuple[PrintedTable, ...]
    title: str = ""
    sections: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each heading, with its paragraphs


def question(fit: Fit) -> str:
    roles = fit.study.roles
    return (
        f"The effect of {column_label(fit, roles.treatment)} on {column_label(fit, roles.outcome)}"
    )


def whole_paper(
    fit: Fit, annotations: Annotations, medians: Medians = None, small_groups: bool = False
) -> Paper:
    tables = (
        table_one(fit, medians, small_groups),
        effects_table(fit, annotations.outcomes, small_groups),
    )
    named = fit if small_groups else without_names(fit, fewest_rows(fit))
    verdict = worded_verdict(named, annotations.placebos, annotations.stability)
    findings = [(each["level"], each["text"]) for each in verdict["findings"]]
    findings += [
        (each.level, f"{line.label}: {each.text}")
        for line in outcome_lines(fit, annotations.outcomes)
        for each in line.findings
    ]
    checks = (f"{LEVEL_WORDS[level]}: {as_fields(text)}" for level, text in findings)
    sections = (
        ("Finding", (headline_sentence(fit),)),
        ("Methods", tuple(methods_paragraph(fit, annotations).split("\n\n"))),
        ("Checks", (verdict["headline"], *checks)),
        ("Reference", (CITATION,)),
    )
    return Paper(tables, annotations.name or question(fit), sections)
