"""What each kind of job does. A check keeps its result in the run's annotations."""

from collections.abc import Sequence
from typing import Any

from ahb.baselines.compare import compare
from ahb.diagnostics.outcomes import further_outcome
from ahb.diagnostics.placebo import placebo
from ahb.diagnostics.stability import stability
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.pipeline import STAGES, run_match
from ahb.fit.relabelling import relabelled_fit
from ahb.heterogeneity.analysis import find_heterogeneity
from ahb.progress import Progress
from ahb.runs import carried
from ahb.runs.refusals import DamagedError
from ahb.runs.run import Run
from ahb.runs.upload import Upload
from ahb.runs.workspace import Workspace
from ahb.storage.annotations import Annotations
from ahb.storage.file import load_file, save_file
from ahb.study.further import further_roles, is_own_outcome

_READING, _SAVING = "Reading the data", "Saving the result"


def match_stages(run: Run) -> list[str]:
    try:
        proves = run.request.settings.solver != "fast"
    except DamagedError:
        proves = True
    stages = [s for s in STAGES if proves or s != "Proving boxes optimal"]
    further = [carried.STAGE] * bool(run.job().arguments.get("outcomes"))
    return [_READING, *stages, _SAVING, *further]


def match(run: Run, progress: Progress, outcomes: Sequence[carried.Carried] = ()) -> None:
    """The result is saved first, so that no further outcome can cost it."""
    if run.finished:  # a result is never replaced: pins and checks refer to it
        return
    for half_written in run.folder.glob(".*.part"):
        half_written.unlink(missing_ok=True)
    request = run.request
    progress(_READING, 0)
    upload = Workspace(run.folder.parents[1]).find(Upload, request.upload)
    table = upload.read(request.reading).table
    fit = run_match(table, request.roles, request.settings, progress=progress)
    progress(_SAVING, 0)
    save_file(run.fit_path, fit, Annotations())
    carried.add_carried(run, fit, outcomes, progress)


def run_outcome(run: Run, progress: Progress, outcome: str, **given: Any) -> None:
    fit = run_fit(run)
    roles = further_roles(fit.study.roles, outcome, **given)
    if is_own_outcome(fit.study, fit.table, roles):
        way_out = "Give another `horizon`" if roles.horizon else "Give its time"
        raise InputError(
            f'"{outcome}" is the headline already. {way_out}, or choose another column.'
        )
    run.add_outcome(further_outcome(fit, roles, progress))


def run_placebo(
    run: Run,
    progress: Progress,
    outcome: str,
    also_drop: list[str] | None = None,
    event: str | None = None,
) -> None:
    result = placebo(
        run_fit(run), outcome, also_drop=also_drop or (), event=event, progress=progress
    )
    run.add_placebo(result)


def run_stability(run: Run, progress: Progress) -> None:
    run.annotate("stability", stability(run_fit(run), progress=progress))


def run_comparison(run: Run, progress: Progress) -> None:
    run.annotate("comparison", compare(run_fit(run), progress=progress))


def run_heterogeneity(run: Run, progress: Progress) -> None:
    run.annotate("heterogeneity", find_heterogeneity(run_fit(run), progress))


def run_fit(run: Run) -> Fit:
    return relabelled_fit(load_file(run.fit_path, run.name)[0], run.relabelling)
