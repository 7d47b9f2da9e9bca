"""The checks' tables as text, for the dashboard and for a notebook."""

from ahb.diagnostics.results import BiasBound, Rerun, Sensitivity
from ahb.fit.fit import Fit
from ahb.wording.text import column_label

LEVEL_LABELS = {"problem": "Problem", "caution": "Caution", "ok": "OK", "note": "Note"}
BENCHMARK_TITLES = ("As strong as", "Outcome share", "Treatment share", "Bias up to", "Could erase")
RERUN_TITLES = ("Run", "Estimate", "95% interval", "Worst SMD")


def benchmark_rows(fit: Fit, found: Sensitivity) -> list[list[str]]:
    return [
        [column_label(fit, each["covariate"]), *bound_cells(fit, each)]
        for each in found["benchmarks"]
    ]


def bound_cells(fit: Fit, bound: BiasBound) -> list[str]:
    """Under all of `BENCHMARK_TITLES` but the first."""
    excludes_zero = not fit.effect.low <= 0 <= fit.effect.high
    erased = "Significance" if excludes_zero and bound["erases_interval"] else "No"
    return [
        f"{bound['outcome_share']:.1%}",
        f"{bound['treatment_share']:.1%}",
        fit.amounts(bound["bias"]),
        "The estimate" if bound["erases_estimate"] else erased,
    ]


def rerun_cells(fit: Fit, rerun: Rerun) -> list[str]:
    show = fit.amounts
    return [
        rerun["label"] + (f" ({show(rerun['gamma'] or 0)})" if rerun["kind"] == "gamma" else ""),
        show(rerun["estimate"], signed=True),
        show.interval(rerun["low"], rerun["high"]),
        f"{rerun['worst_smd']:.2f}",
    ]
