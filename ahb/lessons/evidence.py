"""Step 7: every method on Lalonde's data, on its placebo, and with a confounder hidden."""

from dataclasses import dataclass, replace

from ahb.baselines.compare import compare
from ahb.diagnostics.results import MethodResult
from ahb.effects.average import UNMATCHED, difference_in_means
from ahb.effects.estimate import Effect
from ahb.fit.fit import Fit
from ahb.fit.pipeline import run_match
from ahb.lessons.studies import simulated_roles, truth
from ahb.memo import memoised
from ahb.settings import Settings
from ahb.simulation import simulate
from ahb.study.encoding import build_study
from ahb.tables.examples import EXAMPLES, load_example

SURVEY = "lalonde_psid"
PLACEBO = "re75"
HIDDEN = "x1"


@dataclass(frozen=True)
class Evidence:
    records: list[MethodResult]  # of the methods that could run, AHB first
    target: float  # what the methods should find
    experiment: Effect | None = None  # where the target is itself an estimate

    def record(self, method: str) -> MethodResult:
        return next(record for record in self.records if record["method"] == method)

    @property
    def matching(self) -> list[MethodResult]:
        return [r for r in self.records if r["method"] != "naive"]

    @property
    def covering(self) -> int:
        """How many of their intervals hold the target."""
        return sum(r["low"] <= self.target <= r["high"] for r in self.matching)


@memoised
def recovery() -> Evidence:
    roles = EXAMPLES[SURVEY].roles
    study = build_study(load_example("lalonde_nsw"), roles)
    experiment = difference_in_means(study.t, study.outcome).effect(UNMATCHED)
    fit = run_match(load_example(SURVEY), roles, Settings())
    return Evidence(_compared(fit), experiment.estimate, experiment)


@memoised
def placebo() -> Evidence:
    """The run that `Result.placebo` makes, kept whole so that the baselines can share it."""
    roles = EXAMPLES[SURVEY].roles
    others = tuple(name for name in roles.covariates if name != PLACEBO)
    roles = replace(roles, outcome=PLACEBO, covariates=others)
    return Evidence(_compared(run_match(load_example(SURVEY), roles, Settings())), 0.0)


@memoised
def confounder(hidden: bool) -> Evidence:
    table = simulate("linear", 1000, confounding=2, irrelevant=0)
    fit = run_match(table, simulated_roles(table, HIDDEN if hidden else None), Settings())
    return Evidence(_compared(fit), float(truth(fit)[fit.focal].mean()))


def _compared(fit: Fit) -> list[MethodResult]:
    return [method for method in compare(fit) if method["skipped"] is None]
