"""A column cut into labelled groups: its levels, its few values, or quantile bands."""

from itertools import pairwise

import numpy as np

from ahb.edges import value_texts
from ahb.tables.covariate import Covariate


def cut(
    covariate: Covariate,
    values: np.ndarray,
    focal: np.ndarray,
    bands: int,
    weights: np.ndarray | None = None,
) -> list[tuple[str, np.ndarray]]:
    """Masks over all rows, one per group that holds a focal unit. Tied values stay together.

    With the rows' sampling `weights`, each band has about the same share of the population.
    """
    observed = focal[~np.isnan(values[focal])]
    ours = values[observed]
    distinct = np.unique(ours)
    if covariate.kind == "category":
        groups = [(str(covariate.levels[int(code)]), values == code) for code in distinct]
    elif len(distinct) <= bands:
        if covariate.kind == "date":
            texts = _edge_texts(covariate, values, distinct)
        else:
            texts = value_texts(distinct, covariate.amounts)
        groups = [(text, values == value) for text, value in zip(texts, distinct, strict=True)]
    else:
        # A share that is met exactly must not pass for unmet through the rounding of a sum.
        shares = np.arange(1, bands) / bands - 1e-10
        own = None if weights is None else weights[observed]
        edges = np.quantile(ours, shares, method="inverted_cdf", weights=own)
        # An edge at the largest value would leave the last band empty, so it moves down by one.
        edges = np.unique(np.minimum(edges, distinct[-2]))
        ends = _edge_texts(covariate, values, edges)
        over = "after" if covariate.kind == "date" else "over"
        middle = [f"{over} {low}, up to {high}" for low, high in pairwise(ends)]
        labels = [f"up to {ends[0]}", *middle, f"{over} {ends[-1]}"]
        band = np.where(np.isnan(values), -1, np.searchsorted(edges, values))
        groups = [(label, band == k) for k, label in enumerate(labels)]
    return [*groups, ("(missing)", np.isnan(values))] if len(ours) < len(focal) else groups


def _edge_texts(covariate: Covariate, values: np.ndarray, edges: np.ndarray) -> list[str]:
    """Against the rows of both arms, since a band's matches may be chosen by its edges too."""
    return [covariate.edge_text(edge, values[values > edge].min(initial=np.inf)) for edge in edges]
