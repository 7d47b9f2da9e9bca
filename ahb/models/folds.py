"""Seeded splits of a study's rows, stratified by arm."""

import numpy as np

FOLDS = 5


def _shuffled_places(t: np.ndarray, seed: int, purpose: int) -> np.ndarray:
    """Each row's place in a random order of its own arm."""
    places = np.empty(len(t), np.int64)
    for arm in (False, True):
        # Each arm starts afresh, so the folds do not depend on which one is called treated.
        rng = np.random.default_rng([seed, purpose])
        places[t == arm] = rng.permutation(np.count_nonzero(t == arm))
    return places


def assign_folds(t: np.ndarray, seed: int) -> np.ndarray:
    return _shuffled_places(t, seed, 0) % FOLDS


def held_out(t: np.ndarray, share: float, seed: int) -> np.ndarray:
    arm_size = np.where(t, t.sum(), (~t).sum())
    return _shuffled_places(t, seed, 1) < np.floor(share * arm_size)


def at_most(t: np.ndarray, per_arm: int, seed: int) -> np.ndarray:
    return _shuffled_places(t, seed, 2) < per_arm
