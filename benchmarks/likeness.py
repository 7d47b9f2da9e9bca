"""How alike units and their matches are on five real studies, and what that costs."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

import ahb
from ahb.models.features import feature_matrix
from benchmarks.datasets import covariates_of, pension, rhc
from benchmarks.lalonde import match_example

_NEAREST = 10


def measure(folder: Path) -> Iterator[dict[str, str]]:
    for name in ("lalonde_psid", "lalonde_cps", "nhefs"):
        yield {"Study": name} | _line(match_example(name))
    for name, table in (("pension", pension(folder)), ("rhc", rhc(folder))):
        yield {"Study": name} | _line(ahb.match(table, "t", "y", covariates_of(table)))


def _line(result: ahb.Result) -> dict[str, str]:
    """A gap is the mean, over feature columns, of |difference| / the treated's SD."""
    fit, worst = result.fit, result.steps["worst_smd"]
    features, t = feature_matrix(fit.study.covariates, fit.study.x)[0], fit.study.t
    spread = features[t].std(axis=0)
    z = features[:, spread > 0] / spread[spread > 0]
    gaps, floors = [], []
    for unit in result.units.index:
        apart = cdist(z[[fit.row_of(unit)]], z, "cityblock")[0] / z.shape[1]
        weights = result.matches(unit)["weight"]
        gaps.append(weights @ apart[fit.unit_ids.get_indexer(weights.index)])
        floors.append(np.partition(apart[~t], _NEAREST)[:_NEAREST].mean())
    return {
        "Gap": f"{np.mean(gaps):.3f}",
        "Floor": f"{np.mean(floors):.3f}",
        "Ratio": f"{np.mean(gaps) / np.mean(floors):.2f}",
        "Estimate (SE)": f"{result.effect.estimate:,.5g} ({result.effect.se:,.4g})",
        "Worst SMD: matches, balanced": f"{worst['matches']:.2f}, {worst['balanced']:.2f}",
        "Seconds": f"{fit.provenance.seconds:.1f}",
    }
