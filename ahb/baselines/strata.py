"""Matching within disjoint strata, and the strata of coarsened exact matching."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

from ahb.matching.cells import Links
from ahb.study.study import Study


def within_strata(strata: np.ndarray, cells: np.ndarray, is_focal: np.ndarray) -> Links:
    """Match each focal unit to its stratum's other arm, and average over the rows of one cell."""
    pool = np.flatnonzero(~is_focal)
    pool_sizes = np.bincount(strata[pool], minlength=strata.max() + 1)
    focal = np.flatnonzero(is_focal & (pool_sizes[strata] > 0))

    def spread(rows: np.ndarray) -> csr_array:
        """Cells by strata: the share of the cell's rows that lie in the stratum."""
        share = 1 / np.bincount(cells[rows])[cells[rows]]
        shape = (cells.max() + 1, len(pool_sizes))
        return csr_array((share, (cells[rows], strata[rows])), shape=shape)

    shares = spread(focal) @ diags_array(1 / np.maximum(pool_sizes, 1)) @ spread(pool).T
    return Links(focal, cells[focal], pool, cells[pool], csr_array(shares))


def coarsened_strata(study: Study) -> np.ndarray:
    """Numbers fall into Sturges' count of equal bins. Levels and "missing" have their own."""
    bins = int(np.ceil(np.log2(len(study)) + 1))
    strata = np.zeros(len(study), np.int64)
    for covariate, values in zip(study.covariates, study.x.T, strict=True):
        missing = np.isnan(values)
        if covariate.kind != "category" and not missing.all():
            edges = np.linspace(values[~missing].min(), values[~missing].max(), bins + 1)
            values = np.searchsorted(edges[1:-1], values, side="right")
        codes = np.where(missing, 0, values + 1).astype(np.int64)
        strata = pd.factorize(strata * (codes.max() + 1) + codes)[0]
    return strata
