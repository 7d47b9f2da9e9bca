"""The Lalonde comparison, and how much the seed matters."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import ahb
from ahb.tables.examples import EXAMPLES

SEEDS = range(10)


def match_example(name: str, **settings: Any) -> ahb.Result:
    roles = EXAMPLES[name].roles
    table = ahb.load_example(name)
    return ahb.match(table, roles.treatment, roles.outcome, roles.covariates, **settings)


def measure() -> Iterator[dict[str, str]]:
    columns = {name: _lines(name) for name in ("lalonde_cps", "lalonde_psid")}
    for line in columns["lalonde_cps"]:
        yield {"": line, **{name: lines[line] for name, lines in columns.items()}}


def _lines(name: str) -> dict[str, str]:
    results = [match_example(name, seed=seed) for seed in SEEDS]
    estimates = np.array([result.effect.estimate for result in results])
    se, spread = np.mean([result.effect.se for result in results]), estimates.std(ddof=1)
    worst = max(result.balance()["smd_after"].abs().max() for result in results)
    published = [match_example(name, preset="published", seed=s).effect.estimate for s in SEEDS]
    placebo = results[0].placebo("re75")
    lines = {
        "AHB, mean over seeds (SE)": f"{estimates.mean():,.0f} ({se:,.0f})",
        "Range over seeds": f"{estimates.min():,.0f} to {estimates.max():,.0f}",
        "SD over seeds (share of SE)": f"{spread:,.0f} ({spread / se:.2f})",
        "Worst SMD of any seed": f"{worst:.3f}",
        "As published, mean (SD over seeds)": (
            f"{np.mean(published):,.0f} ({np.std(published, ddof=1):,.0f})"
        ),
        "Placebo on re75 (SE)": f"{placebo['estimate']:,.0f} ({placebo['se']:,.0f})",
    }
    for row in results[0].compare().iloc[1:].itertuples():
        kept = f", {row.units_kept:.0f} kept" if row.units_kept < row.units else ""
        lines[f"{row.label} (SE)"] = f"{row.estimate:,.0f} ({row.se:,.0f}){kept}"
    return lines
