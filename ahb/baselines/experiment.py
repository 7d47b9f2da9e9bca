"""The known answer, for a fit that asks an example's own question."""

import numpy as np

from ahb.diagnostics.outcome_values import is_weighted
from ahb.fit.fit import Fit
from ahb.memo import per_fit
from ahb.study.encoding import whole_study
from ahb.study.estimand import ATT
from ahb.tables.examples import EXAMPLES, Example, load_example


@per_fit
def experimental_effect(fit: Fit) -> float | None:
    """Judged on the data, not on where it came from, so it also holds for a loaded file.

    The experiment gives the effect on all of its treated, and no other estimand.
    """
    if fit.study.estimand != ATT or len(fit.focal) < fit.wanted or is_weighted(fit.outcome):
        return None
    for name, example in EXAMPLES.items():
        if example.experimental_effect is not None and _asks_the_same(fit, name, example):
            return example.experimental_effect
    return None


def _asks_the_same(fit: Fit, name: str, example: Example) -> bool:
    roles, treatment, outcome = fit.study.roles, example.roles.treatment, example.roles.outcome
    if (roles.treatment, roles.outcome) != (treatment, outcome):
        return False
    table = load_example(name)
    if len(table) != len(fit.table):
        return False
    whole = whole_study(fit.study, fit.table)  # with the held-out rows, which are a random part
    return all(
        np.array_equal(
            np.sort(whole.outcome.values[whole.t == arm]),
            np.sort(table.loc[table[treatment] == arm, outcome]),
        )
        for arm in (True, False)
    )
