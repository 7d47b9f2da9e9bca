"""Step 5: from one unit's matches to their weights, and from all units' differences to the mean."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ahb.diagnostics.balance import balance
from ahb.fit.fit import Fit
from ahb.fit.pipeline import run_match
from ahb.fit.unit import UnitMatch, unit_match
from ahb.lessons.studies import chosen_unit, plane, simulated_roles, truth
from ahb.memo import memoised
from ahb.settings import Settings
from ahb.simulation import simulate


@dataclass(frozen=True)
class Averaged:
    fit: Fit
    balance: pd.DataFrame  # of the covariates
    match: UnitMatch
    by_likeness: np.ndarray  # the weights of `match.matches` before balancing

    @property
    def unit(self) -> str:
        return str(self.fit.unit_ids[self.match.row])

    @property
    def true_effect(self) -> float:
        return float(truth(self.fit)[self.fit.focal].mean())


@memoised
def _study() -> tuple[Fit, pd.DataFrame]:
    """With ten confounders no match is close on all, so the weighting has work to do."""
    table = simulate("weak", 500)
    fit = run_match(table, simulated_roles(table), Settings())
    return fit, balance(fit).query("kind != 'score'")


def averaged(unit: object) -> Averaged:
    fit, terms = _study()
    match = unit_match(fit, chosen_unit(fit.unit_ids.to_numpy(), plane(fit), fit.study.t, unit))
    before = (fit.closest or fit.matching).matches(match.row)
    return Averaged(fit, terms, match, before[match.matches].to_numpy())
