"""A column cut into labelled groups: its levels, its few values, or quantile bands."""

import numpy as np

from ahb.tables.covariate import Covariate


def cut(
    covariate: Covariate, values: np.ndarray, focal: np.ndarray, bands: int
) -> list[tuple[str, np.ndarray]]:
    """Masks over all rows, one per group that holds a focal unit. Tied values stay together."""
    ours = values[focal][~np.isnan(values[focal])]
    distinct = np.unique(ours)
    if covariate.kind == "category":
        groups = [(str(covariate.levels[int(code)]), values == code) for code in distinct]
    elif len(distinct) <= bands:
        texts = value_texts(covariate, distinct)
        groups = [(text, values == value) for text, value in zip(texts, distinct, strict=True)]
    else:
        edges = np.unique(np.quantile(ours, np.arange(1, bands) / bands, method="inverted_cdf"))
        # An edge at the largest value would leave the last band empty, so it moves down by one.
        edges = np.unique(np.minimum(edges, distinct[-2]))
        texts = value_texts(covariate, edges)
        over = "after" if covariate.kind == "date" else "over"
        middle = [f"{over} {texts[k]}, up to {texts[k + 1]}" for k in range(len(texts) - 1)]
        labels = [f"up to {texts[0]}", *middle, f"{over} {texts[-1]}"]
        band = np.where(np.isnan(values), -1, np.searchsorted(edges, values))
        groups = [(label, band == k) for k, label in enumerate(labels)]
    return [*groups, ("(missing)", np.isnan(values))] if len(ours) < len(focal) else groups


def value_texts(covariate: Covariate, values: np.ndarray) -> list[str]:
    """Distinct numbers or dates, with as few digits as tell them apart."""
    if covariate.kind == "date":
        return [covariate.text(value) for value in values]
    for digits in range(4, 18):
        shown = [round(v) if abs(v) >= 10**digits else float(f"{v:.{digits}g}") for v in values]
        if len(set(shown)) == len(values):
            break
    return [f"{v:{',' if abs(v) >= 10_000 else ''}}".removesuffix(".0") for v in shown]
