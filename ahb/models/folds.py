"""Seeded splits of a study's rows, stratified by arm. They keep a cluster whole."""

import numpy as np

from ahb.study.study import Study

FOLDS = 5


def _shuffled_places(t: np.ndarray, seed: int, purpose: int) -> np.ndarray:
    """Each row's place in a random order of its own arm."""
    places = np.empty(len(t), np.int64)
    for arm in (False, True):
        # Each arm starts afresh, so the folds do not depend on which one is called treated.
        rng = np.random.default_rng([seed, purpose])
        places[t == arm] = rng.permutation(np.count_nonzero(t == arm))
    return places


def assign_folds(study: Study, seed: int) -> np.ndarray:
    """A model that had seen part of a cluster would take the cluster's luck for a pattern."""
    t = study.t
    if (whole := _whole_clusters(study)) is not None:
        clusters, arms = whole
        # The second arm carries on where the first stopped, so that no fold is left empty.
        second = arms != arms[0]
        folds = ((_shuffled_places(arms, seed, 0) + second * (~second).sum()) % FOLDS)[clusters]
        # A model leaves out two folds, and must still see both arms.
        sizes = np.array([np.sort(np.bincount(folds[arm], minlength=FOLDS)) for arm in (t, ~t)])
        if len(arms) >= FOLDS and sizes[:, :-2].sum(axis=1).min() >= FOLDS - 2:
            return folds
    return _shuffled_places(t, seed, 0) % FOLDS


def held_out(study: Study, share: float, seed: int) -> np.ndarray:
    clusters, arms = _whole_clusters(study) or (np.arange(len(study)), study.t)
    arm_size = np.where(arms, arms.sum(), (~arms).sum())
    return (_shuffled_places(arms, seed, 1) < np.floor(share * arm_size))[clusters]


def _whole_clusters(study: Study) -> tuple[np.ndarray, np.ndarray] | None:
    """Each row's cluster, and each cluster's arm: that which it holds more than its share of.

    None also where the clusters are a category to match on, whose levels the models must see.
    """
    name = study.roles.cluster
    if study.clusters is None or (name in study.names and study.covariate(name).levels):
        return None
    clusters = np.unique(study.clusters, return_inverse=True)[1]
    return clusters, np.bincount(clusters, study.t) > study.t.mean() * np.bincount(clusters)


def at_most(t: np.ndarray, per_arm: int, seed: int) -> np.ndarray:
    return _shuffled_places(t, seed, 2) < per_arm
