"""The jobs that write a large download. Each keeps only its latest file, in its own folder."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ahb.atomic import atomic_write
from ahb.diagnostics.forest import visible_columns
from ahb.exports.catalogue import EXPORTS
from ahb.exports.people import people_sheet, write_sheet
from ahb.exports.registry import download
from ahb.exports.sheets import with_progress
from ahb.fit.fit import Fit
from ahb.prediction.cutoff import Cutoff
from ahb.progress import Progress
from ahb.runs import needs
from ahb.runs.edition import EDITION, require_edition
from ahb.runs.jobs import Job
from ahb.runs.people import PrivateList
from ahb.runs.precomputed import digest, recall
from ahb.runs.records import remove_record
from ahb.runs.run import Run
from ahb.runs.tasks import run_fit
from ahb.storage.annotations import Annotations
from ahb.wording.checks import failed_text, worded_verdict
from ahb.wording.ranking import PeopleList

_SECONDS_A_CELL = {"csv": 1.5e-6, "xlsx": 7e-6}
_SECONDS_A_CARD = 5e-3  # in a report with all units
_ADDED_COLUMNS = 20  # about so many stand beside the user's own


def export_seconds(fit: Fit, annotations: Annotations, what: str, ending: str) -> float:
    """A guess, as in `needs`."""
    units = len(fit.focal)
    cells = {
        "rows": len(fit.table) * (fit.table.shape[1] + _ADDED_COLUMNS / 2),
        "effects": units * _ADDED_COLUMNS,
        "matches": units * fit.settings.n_matches * 10,
        "boxes": units * len(fit.study.covariates) * 3,
        "groups": fit.units[["n_treated", "n_control"]].to_numpy().sum() * 6,
    }
    if not fit.has_matches:
        cells["matches"] = cells["groups"]
    if what in cells:
        return cells[what] * _SECONDS_A_CELL[ending]
    # The rules for small groups go through the terms about twice more than the balance does.
    table, curves = [["balance"]] * 2, needs.curve_needs(fit)
    parts = {"script": [], "table-one": table, "effects-table": curves}
    slow = parts.get(what, [*needs.CHECKS, *table, *curves])
    if what.startswith("report"):
        slow += needs.forest_needs(visible_columns(fit, annotations.forest))
        slow += needs.modifier_needs(annotations.heterogeneity)
    return needs.expected_seconds(fit, slow) + _SECONDS_A_CARD * units * (what == "report-all")


def list_seconds(listed: PeopleList, ending: str) -> float:
    cells = len(listed.people) * (listed.people.shape[1] + _ADDED_COLUMNS)
    return cells * _SECONDS_A_CELL[ending] + needs.expected_seconds(listed.fit, needs.CHECKS)


def written_path(job: Job, annotations: Annotations, arguments: dict[str, Any]) -> Path:
    """A later pin, label or check makes another file."""
    return job.folder / f"{digest(arguments, annotations.stored)}.download"


def write_export(run: Run, progress: Progress, edition: str = EDITION, **arguments: Any) -> None:
    require_edition(edition)
    progress(stage := f'Writing "{EXPORTS[arguments["what"]].label}"', 0)
    annotations, fit = run.annotations, _checked_fit(run)
    made = download(fit, annotations, **arguments, report=lambda share: progress(stage, share))
    with atomic_write(path := written_path(run.job("export"), annotations, arguments)) as file:
        file.write(made.data)
    _remove_others(path)


def write_list(run: Run, progress: Progress, edition: str = EDITION, **arguments: Any) -> None:
    """The `scoring`'s token is among the arguments only to tell one list's file from the next."""
    require_edition(edition)
    progress(stage := "Writing the list", 0)
    private, annotations = PrivateList(run, arguments["key"]), run.annotations
    listed = private.listed(_checked_fit(run), arguments["better"], Cutoff(**arguments["cutoff"]))
    sheet = people_sheet(with_verdict(listed, annotations))
    with atomic_write(path := written_path(private.writing, annotations, arguments)) as file:
        write_sheet(with_progress(sheet, lambda at: progress(stage, at)), arguments["ending"], file)
    _remove_others(path)


def with_verdict(listed: PeopleList, annotations: Annotations) -> PeopleList:
    """The page says above the list if a check failed, and the file travels without the page."""
    verdict = worded_verdict(listed.fit, annotations.placebos, annotations.stability)
    return replace(listed, failed=failed_text(verdict))


def _checked_fit(run: Run) -> Fit:
    recall(run, fit := run_fit(run), needs.CHECKS)
    return fit


def _remove_others(kept: Path) -> None:
    """Also what a cancelled job left half written."""
    for path in {*kept.parent.glob("*.download"), *kept.parent.glob(".*.part")} - {kept}:
        remove_record(path)
