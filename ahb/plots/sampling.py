"""Which rows a plot draws when there are too many: the same ones every time."""

import numpy as np

from ahb.fit.fit import Fit


def sample(rows: np.ndarray, most: int) -> np.ndarray:
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def sample_arms(fit: Fit, most: int) -> np.ndarray:
    """A random sample of each arm, in which a small arm may take up to half the places."""
    small, large = sorted((np.flatnonzero(fit.study.t), np.flatnonzero(~fit.study.t)), key=len)
    kept = sample(small, most // 2)
    return np.sort(np.append(kept, sample(large, most - len(kept))))


def sample_note(fit: Fit, drawn: np.ndarray) -> str:
    """Empty if every row is drawn."""
    t = fit.study.t
    if len(drawn) == len(t):
        return ""
    return (
        f"The points are a random sample: {t[drawn].sum():,} of {t.sum():,} treated and "
        f"{(~t[drawn]).sum():,} of {(~t).sum():,} controls."
    )
