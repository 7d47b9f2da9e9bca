"""What the diagnostics that match again have in common."""

from dataclasses import replace

from ahb.boxes.solve import Progress
from ahb.fit.fit import Fit
from ahb.fit.pipeline import STAGES
from ahb.settings import SPECS, Settings


def silent(stage: str, share: float) -> None:
    """The default `progress`."""


def one_of(progress: Progress, label: str, place: int, runs: int) -> Progress:
    """Report a run's own stages as its part of the whole job, which goes from 0 to 1."""

    def report(stage: str, share: float) -> None:
        done = (STAGES.index(stage) + share) / len(STAGES) if stage in STAGES else 0
        progress(label, (place + done) / runs)

    return report


def has_built_in_model(fit: Fit) -> bool:
    """A fit keeps a user's predictions, but not the model that made them."""
    return fit.provenance.outcome_model in SPECS["outcome_model"].choices


def rerun_settings(fit: Fit) -> tuple[Settings, list[str]]:
    """The fit's settings, and a note on any that a rerun changes."""
    if fit.settings.solver != "milp":
        return fit.settings, []
    settings = replace(fit.settings, solver="auto", time_limit=None, milp_solver=None)
    return settings, ["The solver is auto here: milp minimises the same objective, but slowly."]
