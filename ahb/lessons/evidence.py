"""Step 6: every method on Lalonde's data, on its placebo, and with a confounder hidden."""

from dataclasses import dataclass, replace
from typing import Any

from ahb.baselines.compare import compare
from ahb.effects.average import Effect, difference_in_means
from ahb.fit.pipeline import run_match
from ahb.lessons.studies import shared, simulated_roles, truth
from ahb.settings import Settings
from ahb.simulation import simulate
from ahb.tables.encoding import build_study
from ahb.tables.examples import EXAMPLES, load_example

SURVEY = "lalonde_psid"
PLACEBO = "re75"
HIDDEN = "x1"


@dataclass(frozen=True)
class Evidence:
    records: list[dict[str, Any]]  # as from `compare`, AHB first
    target: float  # what the methods should find
    experiment: Effect | None = None  # where the target is itself an estimate

    def record(self, method: str) -> dict[str, Any]:
        return next(record for record in self.records if record["method"] == method)

    @property
    def matching(self) -> list[dict[str, Any]]:
        """The matching methods that could run."""
        return [r for r in self.records if r["method"] != "naive" and not r["skipped"]]

    @property
    def covering(self) -> int:
        """How many of their intervals hold the target."""
        return sum(r["low"] <= self.target <= r["high"] for r in self.matching)


@shared
def recovery() -> Evidence:
    roles = EXAMPLES[SURVEY].roles
    experiment = difference_in_means(build_study(load_example("lalonde_nsw"), roles))
    fit = run_match(load_example(SURVEY), roles, Settings())
    return Evidence(compare(fit), experiment.estimate, experiment)


@shared
def placebo() -> Evidence:
    """The run that `Result.placebo` makes, kept whole so that the baselines can share it."""
    roles = EXAMPLES[SURVEY].roles
    others = tuple(name for name in roles.covariates if name != PLACEBO)
    roles = replace(roles, outcome=PLACEBO, covariates=others)
    return Evidence(compare(run_match(load_example(SURVEY), roles, Settings())), 0.0)


@shared
def confounder(hidden: bool) -> Evidence:
    table = simulate("linear", 1000, confounding=2, irrelevant=0)
    fit = run_match(table, simulated_roles(table, HIDDEN if hidden else None), Settings())
    return Evidence(compare(fit), float(truth(fit)[fit.focal].mean()))
