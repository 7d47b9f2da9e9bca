"""A category's small levels as one, so that a report can give the shares of the others."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from ahb.diagnostics.balance import fit_terms
from ahb.fit.fit import Fit
from ahb.matching.matching import effective_size
from ahb.matching.smd import Term
from ahb.wording.text import level_text

_MOST_NAMED = 3


def pooled_terms(fit: Fit, fewest: int) -> Iterator[Term]:
    """The terms of the balance table, with each category's small levels replaced by their pool."""
    for name, terms in groupby(fit_terms(fit), lambda term: term.covariate):
        if name is None or fit.study.covariate(name).kind != "category":
            yield from terms
            continue
        # Rows, since a category of many levels would be large as a matrix.
        levels = [(term.name, term.kind, np.flatnonzero(term.values)) for term in terms]
        small = _to_pool(fit, [rows for *_, rows in levels], fewest)
        pool = [(label, rows) for (label, _, rows), s in zip(levels, small, strict=True) if s]
        shown = [level for level, is_small in zip(levels, small, strict=True) if not is_small]
        if pool:
            shown.append(
                (_pool_name(name, pool, fewest), "level", np.hstack([rows for _, rows in pool]))
            )
        for label, kind, rows in shown:
            yield Term(label, name, kind, np.bincount(rows, minlength=len(fit.study)).astype(float))


def _to_pool(fit: Fit, levels: list[np.ndarray], fewest: int) -> np.ndarray:
    """A mask of levels, which is empty where no pool would leave a level to show beside it.

    Shares add up to 1, so a pool that is itself small takes in further levels until it is not.
    """
    t = fit.study.t
    before = [arm for arm in (t, ~t) if effective_size(fit.study.sample_weights[arm]) >= fewest]
    weights = (fit.weights * arm for arm in (t, ~t))
    after = [each > 0 for each in weights if effective_size(each) >= fewest]
    for columns in filter(None, (before + after, before)):
        counts = np.array([[column[rows].sum() for column in columns] for rows in levels])
        small = counts.min(axis=1) < fewest
        for level in np.argsort(counts.sum(axis=1), kind="stable"):
            if small.any() and counts[small].sum(axis=0).min() < fewest:
                small[level] = True
        if not small.all():
            return small
    return np.zeros(len(levels), bool)


def _pool_name(covariate: str, pool: list[tuple[str, np.ndarray]], fewest: int) -> str:
    prefix = f"{covariate}: "
    return prefix + pool_label([(e.removeprefix(prefix), len(rows)) for e, rows in pool], fewest)


def pool_label(pool: list[tuple[str, int]], fewest: int) -> str:
    """From each level and its number of rows. It names no rare one."""
    levels = [level for level, rows in pool if rows >= fewest]
    names = [level if level == "missing" else level_text(level) for level in levels]
    if rare := len(pool) - len(names):
        names.append("a rare level" if rare == 1 else f"{rare:,} rare levels")
    listed = " or ".join(names) if len(names) <= _MOST_NAMED else f"{len(pool):,} small levels"
    return f"{listed} (pooled)"
