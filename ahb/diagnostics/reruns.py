"""What the diagnostics that match again have in common."""

from ahb.fit.fit import Fit
from ahb.fit.pipeline import STAGES
from ahb.progress import Progress
from ahb.settings import Settings


def one_of(progress: Progress, label: str, place: int, runs: int) -> Progress:
    """Report a run's own stages as its part of the whole job, which goes from 0 to 1."""

    def report(stage: str, share: float) -> None:
        done = (STAGES.index(stage) + share) / len(STAGES) if stage in STAGES else 0
        progress(label, (place + done) / runs)

    return report


def rerun_settings(fit: Fit) -> tuple[Settings, list[str]]:
    """The fit's settings, and a note on any that a rerun changes."""
    if fit.settings.solver != "milp":
        return fit.settings, []
    note = "The solver is auto here: milp minimises the same objective, but slowly."
    return fit.settings.with_solver("auto"), [note]
