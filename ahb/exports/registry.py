"""Everything that can be made from a fit, in one list for Python, the command and the dashboard."""

import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ahb.atomic import atomic_write
from ahb.errors import InputError, require_name
from ahb.exports.script import script_text
from ahb.exports.sheets import (
    Sheet,
    boxes_sheet,
    effects_sheet,
    groups_sheet,
    matches_sheet,
    rows_sheet,
)
from ahb.exports.writers import write_csv, write_excel
from ahb.fit.fit import Fit
from ahb.report.page import pinned_notes, report_html
from ahb.storage.annotations import Annotations
from ahb.wording.sentences import file_stem

MOST_ROWS_IN_MEMORY = 3_000_000
MIME_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "html": "text/html",
    "py": "text/x-python",
}
_UNNAMED = "run"
_TABLE = ("csv", "xlsx")


@dataclass(frozen=True)
class Export:
    label: str
    help: str
    formats: tuple[str, ...]  # file endings; the first is the default
    make: Callable[[Fit, Annotations], Sheet | str]
    holds_records: bool = True


EXPORTS = {
    "report": Export(
        "Report",
        "The finding, its checks and the methods, in one offline page. Aggregates only.",
        ("html",),
        report_html,
        holds_records=False,
    ),
    "report-pinned": Export(
        "Report with pinned units",
        "The report, with each pinned unit's note and the records of its matches.",
        ("html",),
        lambda fit, annotations: report_html(fit, annotations, pinned_notes(annotations)),
    ),
    "report-groups": Export(
        "Report with pinned units and their groups",
        "The same, and the records of everyone in the pinned units' boxes.",
        ("html",),
        lambda fit, saved: report_html(fit, saved, pinned_notes(saved), groups=True),
    ),
    "report-all": Export(
        "Report with all units",
        "The report, with the box map, a unit picker and every analysed record.",
        ("html",),
        partial(report_html, all_units=True),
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


def download(fit: Fit, annotations: Annotations, what: str, ending: str | None = None) -> Download:
    """An export in memory, under a file name made from the run's name."""
    export = _export(what, ending)
    content, ending = export.make(fit, annotations), ending or export.formats[0]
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
    fit: Fit, annotations: Annotations, what: str, path: str | os.PathLike[str]
) -> None:
    """The path's ending chooses the format. A table is streamed, so CSV has no limit."""
    ending = Path(path).suffix.lower().removeprefix(".")
    export = _export(what, ending)
    with atomic_write(path) as file:
        _write(export.make(fit, annotations), ending, file)


def _export(what: str, ending: str | None) -> Export:
    require_name(what, EXPORTS, "export")
    export = EXPORTS[what]
    if ending is not None and ending not in export.formats:
        endings = " or ".join(f".{known}" for known in export.formats)
        raise InputError(f'The export "{what}" needs a file name that ends in {endings}.')
    return export


def _write(content: Sheet | str, ending: str, file: BinaryIO) -> None:
    if isinstance(content, str):
        file.write(content.encode(errors="backslashreplace"))
    else:
        (write_csv if ending == "csv" else write_excel)(content, file)
