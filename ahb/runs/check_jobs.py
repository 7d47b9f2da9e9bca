"""The jobs that question a finished run. Each keeps its result under the name of its kind."""

from ahb.baselines.compare import compare
from ahb.diagnostics.placebo import placebo
from ahb.diagnostics.stability import stability
from ahb.fit.fit import Fit
from ahb.progress import Progress
from ahb.runs.run import Run
from ahb.storage.file import load_file


def run_placebo(
    run: Run,
    progress: Progress,
    outcome: str,
    also_drop: list[str] | None = None,
    event: str | None = None,
) -> None:
    result = placebo(_fit(run), outcome, also_drop=also_drop or (), event=event, progress=progress)
    run.annotate("placebo", result)


def run_stability(run: Run, progress: Progress) -> None:
    run.annotate("stability", stability(_fit(run), progress=progress))


def run_comparison(run: Run, progress: Progress) -> None:
    run.annotate("comparison", compare(_fit(run), progress=progress))


def _fit(run: Run) -> Fit:
    return load_file(run.fit_path, run.name)[0]
