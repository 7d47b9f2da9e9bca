"""How often the defaults find an effect that is not there, on the designs of traps.py."""

import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import ahb
from ahb.fit.preparation import prepare_study
from ahb.roles import Roles
from ahb.settings import Settings
from ahb.tables.examples import EXAMPLES
from benchmarks import datasets, traps

DRAWS = 200
DECISIONS = ("data.incomplete", "data.clusters", "data.codes")


def _draw(design: traps.Design, seed: int, with_sensitivity: bool) -> dict[str, float]:
    warnings.simplefilter("ignore", ahb.MatchWarning)
    table = design(np.random.default_rng(seed))
    result = ahb.match(table, "t", "y", datasets.covariates_of(table), n_jobs=1)
    effect, found = result.effect, {}
    if effect.ratio_low is not None and effect.ratio_high is not None:
        found["ratio"] = effect.ratio_low <= 1 <= effect.ratio_high
    if with_sensitivity:
        [twin] = (each for each in result.sensitivity()["benchmarks"] if each["covariate"] == "x1")
        found |= {"bound": twin["bias"], "bounded": twin["bias"] >= abs(effect.estimate)}
    return found | {
        "covered": effect.low <= 0 <= effect.high,
        "error": effect.estimate,
        "se": effect.se,
        "acted": any(finding.code in DECISIONS for finding in result.findings),
    }


def draws_of(designs: Mapping[str, traps.Design]) -> Iterator[tuple[str, pd.DataFrame]]:
    for name, design in designs.items():
        jobs = (delayed(_draw)(design, seed, name in traps.HIDDEN) for seed in range(DRAWS))
        yield name, pd.DataFrame(Parallel(-1)(jobs))


def intervals() -> Iterator[dict[str, str]]:
    for name, draws in draws_of(traps.RARE | traps.GAPS | traps.CLUSTERS | traps.CODES):
        yield {
            "Design": name,
            "Interval covers": f"{draws['covered'].mean():.1%}",
            "Ratio's covers": f"{draws['ratio'].mean():.1%}" if "ratio" in draws else "",
            "Bias": f"{draws['error'].mean():.3f}",
            "SD of error": f"{draws['error'].std():.3f}",
            "Mean SE": f"{draws['se'].mean():.3f}",
            "Rows, clusters or types changed": f"{draws['acted'].mean():.0%}",
        }


def hidden() -> Iterator[dict[str, str]]:
    for name, draws in draws_of(traps.HIDDEN):
        yield {
            "Design": name,
            "Bound holds": f"{draws['bounded'].mean():.1%}",
            "Real bias": f"{draws['error'].mean():.3f}",
            "Median bound": f"{draws['bound'].median():.3f}",
        }


def left_alone(folder: Path) -> Iterator[dict[str, str]]:
    """Studies with none of the traps, in which nothing should be decided."""
    tables = {"RHC": datasets.rhc(folder), "Pension": datasets.pension(folder)}
    for name, load in (("IHDP", datasets.ihdp), ("ACIC", datasets.acic)):
        tables |= {f"{name} {number}": load(folder, number) for number in datasets.FILES}
    studies = {n: (t, Roles("t", "y", tuple(datasets.covariates_of(t)))) for n, t in tables.items()}
    studies |= {name: (ahb.load_example(name), each.roles) for name, each in EXAMPLES.items()}
    for name, (table, roles) in studies.items():
        _, findings = prepare_study(table, roles, Settings())
        decided = [finding.code for finding in findings if finding.code in DECISIONS]
        yield {"Study": name, "Decided": ", ".join(decided) or "nothing"}
