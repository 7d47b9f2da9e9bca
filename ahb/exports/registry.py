"""Making each export of the catalogue, as a file or as a download."""

import io
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from ahb.atomic import atomic_write
from ahb.diagnostics.characteristics import checked_medians
from ahb.errors import InputError, quoted, require_name
from ahb.exports.catalogue import EXPORTS, Export
from ahb.exports.script import script_text
from ahb.exports.sheets import (
    Sheet,
    boxes_sheet,
    effects_sheet,
    groups_sheet,
    matches_sheet,
    rows_sheet,
    with_progress,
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
# Each takes a fit, its annotations and any of the export's `options`.
_MAKERS: dict[str, Callable[..., Sheet | Paper | str]] = {
    "report": report_html,
    "report-pinned": lambda fit, saved, **how: report_html(fit, saved, pinned_notes(saved), **how),
    "report-groups": lambda fit, saved, **how: report_html(
        fit, saved, pinned_notes(saved), groups=True, **how
    ),
    "report-all": partial(report_html, all_units=True),
    "brief": briefing_html,
    "brief-pinned": lambda fit, saved: briefing_html(fit, saved, pinned_notes(saved)),
    "paper": whole_paper,
    "table-one": lambda fit, _, **how: Paper((table_one(fit, **how),)),
    "effects-table": lambda fit, saved, **how: Paper((effects_table(fit, saved.outcomes, **how),)),
    "rows": lambda fit, _: rows_sheet(fit),
    "effects": lambda fit, _: effects_sheet(fit),
    "matches": lambda fit, _: matches_sheet(fit),
    "boxes": lambda fit, _: boxes_sheet(fit),
    "groups": lambda fit, _: groups_sheet(fit),
    "script": lambda fit, annotations: script_text(fit, run_file_name(annotations.name)),
}
# The slow work that an export wants in the annotations. A download leaves that to a job.
_PREPARATIONS = {"brief": with_heterogeneity, "brief-pinned": with_heterogeneity}


class Download(NamedTuple):
    data: bytes
    name: str
    mime: str


def run_file_name(run_name: str) -> str:
    """What a run's `.ahb` file is downloaded as, which is where its script looks for it."""
    return f"{file_stem(run_name, _UNNAMED)}.ahb"


def download_name(run_name: str, what: str, ending: str) -> str:
    _export(what, ending)
    return f"{file_stem(run_name, _UNNAMED)}-{what}.{ending}"


def download(
    fit: Fit,
    annotations: Annotations,
    what: str,
    ending: str | None = None,
    report: Callable[[float], None] = lambda _share: None,
    **options: Any,
) -> Download:
    """An export in memory, under a file name made from the run's name."""
    export = _export(what, ending)
    options = _checked(fit, what, **options) | ({"report": report} if what == "report-all" else {})
    content = _MAKERS[what](fit, annotations, **options)
    ending = ending or export.formats[0]
    if isinstance(content, Sheet) and content.length > MOST_ROWS_IN_MEMORY:
        raise InputError(
            f"This table has {content.length:,} rows, and a download holds "
            f"{MOST_ROWS_IN_MEMORY:,}. Save the run, and write it as CSV with `ahb export`."
        )
    file = io.BytesIO()
    _write(with_progress(content, report) if isinstance(content, Sheet) else content, ending, file)
    name = download_name(annotations.name, what, ending)
    return Download(file.getvalue(), name, MIME_TYPES[ending])


def save_export(
    fit: Fit, annotations: Annotations, what: str, path: str | os.PathLike[str], **options: Any
) -> None:
    """The path's ending chooses the format. A table is streamed, so CSV has no limit."""
    ending = Path(path).suffix.lower().removeprefix(".")
    _export(what, ending)
    options = _checked(fit, what, **options)
    with atomic_write(path) as file:
        if prepare := _PREPARATIONS.get(what):
            annotations = prepare(fit, annotations)
        _write(_MAKERS[what](fit, annotations, **options), ending, file)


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
