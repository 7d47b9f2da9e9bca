"""The whole report, and writing it to disk."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from plotly.offline import get_plotlyjs

from ahb.atomic import atomic_write, check_destination
from ahb.baselines.compare import compare
from ahb.diagnostics.characteristics import Medians
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.plots import theme
from ahb.report.aggregates import aggregates
from ahb.report.balance import love_plots
from ahb.report.effects_table import effects_table
from ahb.report.explorer import check_size, explorer_data
from ahb.report.for_whom import with_for_whom
from ahb.report.groups import chosen_card, group_header
from ahb.report.methods import CITATION, methods_paragraph
from ahb.report.outcomes import with_outcomes
from ahb.report.paper import LEVEL_WORDS, question
from ahb.report.reading import reading_sentences
from ahb.report.table_one import table_one
from ahb.report.templating import render
from ahb.report.withholding import hides_smds, safe_lines, unnamed
from ahb.storage.annotations import MOST_PINS, Annotations
from ahb.wording.matches import MARKS


def pinned_notes(annotations: Annotations) -> dict[int, str]:
    """The notes of the run's pinned rows, for a report that was asked to hold them."""
    if not annotations.pins:
        raise InputError("This run has no pinned units. Pin some, or name the units to add.")
    return annotations.notes


def check_report(fit: Fit, notes: Mapping[int, str], all_units: bool) -> None:
    """The refusals that need no work."""
    if len(notes) > MOST_PINS:
        raise InputError(
            f"A report sets out at most {MOST_PINS} chosen units, not {len(notes):,}. Choose "
            "fewer, or add all units."
        )
    if all_units:
        check_size(fit)


def report_html(
    fit: Fit,
    annotations: Annotations,
    notes: Mapping[int, str] | None = None,
    *,
    groups: bool = False,
    all_units: bool = False,
    title: str | None = None,
    medians: Medians = None,
    report: Callable[[float], None] = lambda _share: None,
) -> str:
    """Aggregates, plus each row in `notes` with its matches, or with its whole group if `groups`.

    `all_units` adds every row, and tells `report` the share that is done.
    """
    notes = notes or {}
    check_report(fit, notes, all_units)
    sections = with_outcomes(aggregates(fit, annotations), fit, annotations, all_units)
    sections = with_for_whom(sections, fit, annotations)
    tables = _tables(fit, annotations, medians)
    sections["figures"] |= tables.pop("figures")
    return render(
        "report.html",
        groups=[chosen_card(fit, row, note, groups) for row, note in notes.items()],
        whole_groups=groups,
        marks=MARKS if fit.has_matches else None,
        explorer=explorer_data(fit, report) if all_units else None,
        header=group_header(fit),
        **sections,
        **tables,
        methods=methods_paragraph(unnamed(fit), annotations).split("\n\n"),
        citation=CITATION,
        level_words=LEVEL_WORDS,
        reading=reading_sentences(fit),
        question=question(fit),
        title=title or annotations.name or question(fit),
        theme=theme,
        plotly=get_plotlyjs(),
        adapter=theme.ADAPTER,
    )


def _tables(fit: Fit, annotations: Annotations, medians: Medians) -> dict[str, Any]:
    """Table 1 with its Love plots, and the table of effects unless it would repeat the steps."""
    lines = safe_lines(fit, medians)
    telling, pages = love_plots(fit, lines)
    paged = {f"balance-{number}": figure for number, figure in enumerate(pages, 1)}
    adds = fit.outcome.binary or annotations.outcomes
    return {
        "table_one": table_one(fit, medians),
        "effects": effects_table(fit, annotations.outcomes) if adds else None,
        "hides_terms": any(map(hides_smds, lines)),
        "love_pages": list(paged),
        "figures": {k: json.loads(v.to_json()) for k, v in ({"balance": telling} | paged).items()},
    }


def check_page_path(path: str | os.PathLike[str]) -> None:
    # This also keeps a slip from writing over the run or the data.
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f'A report is a web page, so "{path}" must end in .html.')
    check_destination(Path(path))


def save_report(
    path: str | os.PathLike[str],
    fit: Fit,
    annotations: Annotations,
    notes: Mapping[int, str],
    *,
    groups: bool,
    all_units: bool,
    title: str | None,
    run_comparison: bool,
    medians: Medians = None,
) -> Annotations:
    """Returns the annotations, with any comparison that was run."""
    check_page_path(path)
    if groups and not notes:
        raise InputError("Whole groups are those of the chosen units. Name the units too.")
    check_report(fit, notes, all_units)
    if run_comparison:
        annotations = annotations.changed(comparison=compare(fit))
    page = report_html(
        fit, annotations, notes, groups=groups, all_units=all_units, title=title, medians=medians
    )
    with atomic_write(path) as file:
        file.write(page.encode(errors="backslashreplace"))
    return annotations


def with_saved_notes(annotations: Annotations, rows: list[int]) -> dict[int, str]:
    """Units that were named without notes keep those that they were pinned with."""
    return {row: annotations.notes.get(row, "") for row in rows}
