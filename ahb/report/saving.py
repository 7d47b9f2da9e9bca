"""Writing a report to disk."""

import os
from collections.abc import Mapping
from pathlib import Path

from ahb.atomic import atomic_write, check_destination
from ahb.baselines.compare import compare
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.report.page import check_report, report_html
from ahb.storage.annotations import Annotations


def save_report(
    path: str | os.PathLike[str],
    fit: Fit,
    annotations: Annotations,
    notes: Mapping[int, str],
    *,
    all_units: bool,
    run_comparison: bool,
    title: str | None,
) -> Annotations:
    """Returns the annotations, with any comparison that was run."""
    # This also keeps a slip from writing over the run or the data.
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f'A report is a web page, so "{path}" must end in .html.')
    check_destination(Path(path))
    check_report(fit, notes, all_units)
    if run_comparison:
        annotations = annotations.changed(comparison=compare(fit))
    page = report_html(fit, annotations, notes, all_units=all_units, title=title)
    with atomic_write(path) as file:
        file.write(page.encode(errors="backslashreplace"))
    return annotations


def with_saved_notes(annotations: Annotations, rows: list[int]) -> dict[int, str]:
    """Units that were named without notes keep those that they were pinned with."""
    return {row: annotations.notes.get(row, "") for row in rows}
