"""Everything that can be made from a fit, in one list for Python, the command and the dashboard."""

import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from ahb.atomic import atomic_write
from ahb.diagnostics.characteristics import checked_medians
from ahb.errors import InputError, quoted, require_name
from ahb.exports.script import script_text
from ahb.exports.sheets import (
    Sheet,
    boxes_sheet,
    effects_sheet,
    groups_sheet,
    matches_sheet,
    rows_sheet,
)
from ahb.exports.word import write_word
from ahb.exports.workbook import flat_sheet, write_workbook
from ahb.exports.writers import write_csv, write_excel
from ahb.fit.fit import Fit
from ahb.report.briefing.page import briefing_html, with_heterogeneity
from ahb.report.effects_table import effects_table
from ahb.report.page import pinned_notes, report_html
from ahb.report.paper import Paper, whole_paper
from ahb.report.table_one import table_one
from ahb.storage.annotations import Annotations
from ahb.wording.sentences import file_stem

MOST_ROWS_IN_MEMORY = 3_000_000
MIME_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "html": "text/html",
    "py": "text/x-python",
}
_UNNAMED = "run"
_TABLE = ("csv", "xlsx")
_MEDIANS, _BOTH = ("medians",), ("medians", "small_groups")


@dataclass(frozen=True)
class Export:
    label: str
    help: str
    formats: tuple[str, ...]  # file endings; the first is the default
    make: Callable[..., Sheet | Paper | str]  # from a fit, its annotations and any `options`
    holds_records: bool = True
    options: tuple[str, ...] = ()
    # The slow work that it wants in the annotations. A download leaves that to a job.
    prepare: Callable[[Fit, Annotations], Annotations] | None = None

    @property
    def is_for_publication(self) -> bool:
        return "docx" in self.formats

    @property
    def is_for_readers(self) -> bool:
        """Those of a shared link. They find the publication tables in the report."""
        return not self.holds_records and not self.is_for_publication


EXPORTS = {
    "report": Export(
        "Report",
        "The finding, its checks and the methods, in one offline page. Aggregates only.",
        ("html",),
        report_html,
        holds_records=False,
        options=_MEDIANS,
    ),
    "report-pinned": Export(
        "Report with pinned units",
        "The report, with each pinned unit's note and the records of its matches.",
        ("html",),
        lambda fit, saved, **how: report_html(fit, saved, pinned_notes(saved), **how),
        options=_MEDIANS,
    ),
    "report-groups": Export(
        "Report with pinned units and their groups",
        "The same, and the records of everyone in the pinned units' boxes.",
        ("html",),
        lambda fit, saved, **how: report_html(fit, saved, pinned_notes(saved), groups=True, **how),
        options=_MEDIANS,
    ),
    "report-all": Export(
        "Report with all units",
        "The report, with the box map, a unit picker and every analysed record.",
        ("html",),
        partial(report_html, all_units=True),
        options=_MEDIANS,
    ),
    "brief": Export(
        "Briefing",
        "One or two printed pages, for a reader who knows no statistics. Aggregates only.",
        ("html",),
        briefing_html,
        holds_records=False,
        prepare=with_heterogeneity,
    ),
    "brief-pinned": Export(
        "Briefing with pinned units",
        "The briefing, with up to three pinned units beside their matches, and your notes.",
        ("html",),
        lambda fit, saved: briefing_html(fit, saved, pinned_notes(saved)),
        prepare=with_heterogeneity,
    ),
    "paper": Export(
        "Methods and both tables",
        "The finding, the methods, the checks, Table 1 and the table of effects.",
        ("docx", "xlsx"),
        whole_paper,
        holds_records=False,
        options=_BOTH,
    ),
    "table-one": Export(
        "Table 1",
        "Each covariate in each arm, before and after matching, with its SMD.",
        (*_TABLE, "docx"),
        lambda fit, _, **how: Paper((table_one(fit, **how),)),
        holds_records=False,
        options=_BOTH,
    ),
    "effects-table": Export(
        "Table of effects",
        "Each outcome, unmatched and matched, with differences, ratios and intervals.",
        (*_TABLE, "docx"),
        lambda fit, saved, **how: Paper((effects_table(fit, saved.outcomes, **how),)),
        holds_records=False,
        options=("small_groups",),
    ),
    "rows": Export(
        "Rows with weights",
        "The whole original table, with each row's weight, predictions and effect.",
        _TABLE,
        lambda fit, _: rows_sheet(fit),
    ),
    "effects": Export(
        "Unit effects",
        "Each matched unit's difference and effect, and the sums behind them.",
        _TABLE,
        lambda fit, _: effects_sheet(fit),
    ),
    "matches": Export(
        "Units and their matches",
        "One row for each unit and each of its matches, with the weight.",
        _TABLE,
        lambda fit, _: matches_sheet(fit),
    ),
    "boxes": Export(
        "Box bounds", "Each matched unit's exact bounds.", _TABLE, lambda fit, _: boxes_sheet(fit)
    ),
    "groups": Export(
        "Units and their groups",
        "One row for each unit and each member of its box. It can be very long.",
        _TABLE,
        lambda fit, _: groups_sheet(fit),
    ),
    "script": Export(
        "Python script",
        "Runs the analysis again from the .ahb or data file, and checks the numbers.",
        ("py",),
        lambda fit, annotations: script_text(fit, run_file_name(annotations.name)),
        holds_records=False,
    ),
}


class Download(NamedTuple):
    data: bytes
    name: str
    mime: str


def run_file_name(run_name: str) -> str:
    """What a run's `.ahb` file is downloaded as, which is where its script looks for it."""
    return f"{file_stem(run_name, _UNNAMED)}.ahb"


def download(
    fit: Fit, annotations: Annotations, what: str, ending: str | None = None, **options: Any
) -> Download:
    """An export in memory, under a file name made from the run's name."""
    export = _export(what, ending)
    content = export.make(fit, annotations, **_checked(fit, what, **options))
    ending = ending or export.formats[0]
    if isinstance(content, Sheet) and content.length > MOST_ROWS_IN_MEMORY:
        raise InputError(
            f"This table has {content.length:,} rows, and a download holds "
            f"{MOST_ROWS_IN_MEMORY:,}. Save the run, and write it as CSV with `ahb export`."
        )
    file = io.BytesIO()
    _write(content, ending, file)
    stem = file_stem(annotations.name, _UNNAMED)
    return Download(file.getvalue(), f"{stem}-{what}.{ending}", MIME_TYPES[ending])


def save_export(
    fit: Fit, annotations: Annotations, what: str, path: str | os.PathLike[str], **options: Any
) -> None:
    """The path's ending chooses the format. A table is streamed, so CSV has no limit."""
    ending = Path(path).suffix.lower().removeprefix(".")
    export, options = _export(what, ending), _checked(fit, what, **options)
    with atomic_write(path) as file:
        annotations = export.prepare(fit, annotations) if export.prepare else annotations
        _write(export.make(fit, annotations, **options), ending, file)


def _checked(fit: Fit, what: str, medians: Any = None, small_groups: Any = False) -> dict[str, Any]:
    """The options that are not at their defaults."""
    if not isinstance(small_groups, bool | np.bool_):
        raise InputError(f"small_groups must be True or False, not {small_groups!r}.")
    given = {"medians": checked_medians(fit, medians), "small_groups": small_groups or None}
    given = {name: value for name, value in given.items() if value is not None}
    for name in given.keys() - EXPORTS[what].options:
        words = name.replace("_", " ")
        takers = quoted(other for other, export in EXPORTS.items() if name in export.options)
        raise InputError(f'The export "{what}" has no choice of {words}. These do: {takers}.')
    return given


def _export(what: str, ending: str | None) -> Export:
    require_name(what, EXPORTS, "export")
    export = EXPORTS[what]
    if ending is not None and ending not in export.formats:
        endings = " or ".join(f".{known}" for known in export.formats)
        raise InputError(f'The export "{what}" needs a file name that ends in {endings}.')
    return export


def _write(content: Sheet | Paper | str, ending: str, file: BinaryIO) -> None:
    if isinstance(content, str):
        file.write(content.encode(errors="backslashreplace"))
    elif isinstance(content, Sheet):
        (write_csv if ending == "csv" else write_excel)(content, file)
    elif ending == "csv":
        write_csv(flat_sheet(content.tables[0]), file)
    else:
        (write_word if ending == "docx" else write_workbook)(content, file)
