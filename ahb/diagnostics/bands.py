"""A column cut into labelled groups: its levels, its few values, or bands."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ahb.diagnostics.cuts import cut_text
from ahb.edges import value_texts
from ahb.tables.covariate import Covariate

MISSING = "(missing)"
Group = tuple[str, np.ndarray]  # its label, and a mask over all rows


def cut(
    covariate: Covariate,
    values: np.ndarray,
    focal: np.ndarray,
    bands: int,
    weights: np.ndarray | None = None,
    cuts: Sequence[float] = (),
) -> list[Group]:
    """The groups that hold a focal unit. Tied values stay together.

    Without `cuts`, the bands have about the same share of the rows' sampling `weights`.
    """
    distinct = np.unique(values[focal][~np.isnan(values[focal])])
    edges = np.array(cuts) if cuts else quantile_edges(covariate, values, focal, bands, weights)
    if len(edges):
        groups = banded(covariate, values, edges, edge_texts(covariate, values, edges, bool(cuts)))
    else:
        if covariate.kind == "category":
            texts = [str(covariate.levels[int(code)]) for code in distinct]
        elif covariate.kind == "date":
            texts = edge_texts(covariate, values, distinct)
        else:
            texts = value_texts(distinct, covariate.amounts)
        groups = [(text, values == value) for text, value in zip(texts, distinct, strict=True)]
    return [group for group in (*groups, (MISSING, np.isnan(values))) if group[1][focal].any()]


def quantile_edges(
    covariate: Covariate,
    values: np.ndarray,
    focal: np.ndarray,
    bands: int,
    weights: np.ndarray | None,
) -> np.ndarray:
    """Where each band but the last ends. Empty where each level or value is a group."""
    observed = focal[~np.isnan(values[focal])]
    distinct = np.unique(values[observed])
    if covariate.kind == "category" or len(distinct) <= bands:
        return np.empty(0)
    # A share that is met exactly must not pass for unmet through the rounding of a sum.
    shares = np.arange(1, bands) / bands - 1e-10
    own = None if weights is None else weights[observed]
    edges = np.quantile(values[observed], shares, method="inverted_cdf", weights=own)
    # An edge at the largest value would leave the last band empty, so it moves down by one.
    return np.unique(np.minimum(edges, distinct[-2]))


def banded(
    covariate: Covariate, values: np.ndarray, edges: np.ndarray, texts: Sequence[str]
) -> list[Group]:
    """One more band than there are edges. Each holds its upper end."""
    over = "after" if covariate.kind == "date" else "over"
    middle = [f"{over} {low}, up to {high}" for low, high in pairwise(texts)]
    labels = [f"up to {texts[0]}", *middle, f"{over} {texts[-1]}"]
    band = np.where(np.isnan(values), -1, np.searchsorted(edges, _as_written(values, edges)))
    return [(label, band == k) for k, label in enumerate(labels)]


def edge_texts(
    covariate: Covariate, values: np.ndarray, edges: np.ndarray, typed: bool = False
) -> list[str]:
    """Against the rows of both arms, since a band's matches may be chosen by its edges too."""
    if typed:
        return [cut_text(covariate, edge) for edge in edges]
    return [covariate.edge_text(edge, values[values > edge].min(initial=np.inf)) for edge in edges]


def _as_written(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """In single precision 0.3 is a little over 0.3, and still belongs to the band up to 0.3."""
    for edge in edges[np.abs(edges) < 2**24]:
        values = np.where(values == float(np.float32(edge)), np.minimum(values, edge), values)
    return values
