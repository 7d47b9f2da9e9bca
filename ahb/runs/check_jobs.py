"""The jobs that question a finished run. Each attaches its result under the name of its kind."""

from ahb.baselines.compare import compare
from ahb.boxes.solve import Progress
from ahb.diagnostics.placebo import placebo
from ahb.diagnostics.stability import stability
from ahb.fit.storage import load_fit
from ahb.runs.run import Run


def run_placebo(
    run: Run,
    progress: Progress,
    outcome: str,
    also_drop: list[str] | None = None,
    event: str | None = None,
) -> None:
    fit = load_fit(run.fit_path, run.name)
    result = placebo(fit, outcome, also_drop=also_drop or (), event=event, progress=progress)
    run.attach("placebo", result)


def run_stability(run: Run, progress: Progress) -> None:
    run.attach("stability", stability(load_fit(run.fit_path, run.name), progress=progress))


def run_comparison(run: Run, progress: Progress) -> None:
    run.attach("comparison", compare(load_fit(run.fit_path, run.name), progress=progress))
