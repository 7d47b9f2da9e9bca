"""A column for the tilt that gives heavy rows their full share under sampling weights.

A unit's weights add up to 1, so a heavy match partly crowds itself out. Where sampling depends on
the outcome, that keeps some of the bias of ignoring the weights.
"""

import numpy as np

from ahb.matching.closest import ClosestMatching
from ahb.models.additive import fit_additive
from ahb.models.folds import at_most
from ahb.models.inputs import make_inputs
from ahb.study.cells import cell_means
from ahb.study.study import Study

_MOST_TO_TRAIN = 10_000  # per arm


def log_excess(study: Study, features: np.ndarray) -> np.ndarray:
    """The log of each row's sampling weight, less what is usual for its covariates and arm."""
    logs, t = np.log(study.sample_weights), study.t
    if not (logs.std() and features.shape[1]):
        return logs
    scaled, train = (logs - logs.mean()) / logs.std(), at_most(t, _MOST_TO_TRAIN, 0)
    inputs, _ = make_inputs(features)
    usual = fit_additive(inputs.take(train), scaled[train], 0, t[train]).predict(inputs)
    return (scaled - np.where(t, usual[:, 1], usual[:, 0])) * logs.std()


def sampling_term(matching: ClosestMatching, arm: bool, excess: np.ndarray) -> np.ndarray:
    """`excess`, centred on the mean that an arm's matches would have if nothing crowded them."""
    pairs, cells = matching.pairs, matching.cells
    pairs = pairs[matching.t[pairs["unit"]] == arm]
    units, matches = pairs["unit"].to_numpy(), pairs["cell"].to_numpy()
    by_likeness = pairs["weight"].to_numpy() / cell_means(matching.sample_weights, cells)[matches]
    by_likeness *= matching.sample_weights[units] / np.bincount(units, by_likeness)[units]
    of_cells = np.bincount(matches, by_likeness, cells[-1] + 1) / np.bincount(cells)
    return excess - np.average(excess, weights=of_cells[cells] * np.exp(excess))
