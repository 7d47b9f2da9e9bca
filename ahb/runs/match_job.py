"""The job that turns a run's request into its `.ahb` file."""

from ahb.boxes.solve import Progress
from ahb.fit.pipeline import STAGES, run_match
from ahb.fit.storage import save_fit
from ahb.runs.run import Run
from ahb.runs.upload import Upload
from ahb.runs.workspace import Workspace
from ahb.settings import Settings
from ahb.tables.reading import ReadOptions
from ahb.tables.study import Roles

_READING, _SAVING = "Reading the data", "Saving the result"


def match_stages(run: Run) -> list[str]:
    proves = run.record.get("settings", {}).get("solver") != "fast"
    return [_READING, *(s for s in STAGES if proves or s != "Proving boxes optimal"), _SAVING]


def match(run: Run, progress: Progress) -> None:
    if run.finished:  # a result is never replaced: pins and checks refer to it
        return
    for half_written in run.folder.glob(".*.part"):
        half_written.unlink(missing_ok=True)
    request = run.record
    progress(_READING, 0)
    upload = Workspace(run.folder.parents[1]).find(Upload, request["upload"])
    table = upload.read(ReadOptions(**request["reading"])).table
    roles = Roles(**request["roles"] | {"covariates": tuple(request["roles"]["covariates"])})
    fit = run_match(table, roles, Settings(**request["settings"]), progress=progress)
    progress(_SAVING, 0)
    save_fit(fit, run.fit_path)
