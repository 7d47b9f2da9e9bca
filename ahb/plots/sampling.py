"""Which rows a plot draws when there are too many: the same ones every time."""

import numpy as np

from ahb.fit.fit import Fit
from ahb.memo import per_fit
from ahb.plots.selection import Selection, selected


def sample(rows: np.ndarray, most: int) -> np.ndarray:
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def sample_arms(fit: Fit, most: int, selection: Selection = ()) -> np.ndarray:
    """A random sample of each arm, in which a small arm may take up to half the places."""
    t, inside = fit.study.t, selected(fit, selection)
    small, large = sorted((np.flatnonzero(t & inside), np.flatnonzero(~t & inside)), key=len)
    if len(small) + len(large) <= most:
        return np.flatnonzero(inside)
    kept = sample(small, most // 2)
    return np.sort(np.append(kept, sample(large, most - len(kept))))


@per_fit
def drawn_rows(fit: Fit, most: int, selection: Selection) -> tuple[np.ndarray, np.ndarray]:
    """Those inside a selection and those outside. Sampled apart, so a small one is drawn whole."""
    others = np.flatnonzero(~selected(fit, selection))
    reserved = min(len(others), most // 4) if len(fit.study) > most else 0
    inside = sample_arms(fit, most - reserved, selection)
    return inside, sample(others, most - len(inside))


def sample_note(fit: Fit, drawn: np.ndarray, selection: Selection = ()) -> str:
    """Empty if every row is drawn."""
    t = fit.study.t
    if len(drawn) == len(t):
        return ""
    if selection:
        inside = selected(fit, selection)
        count = inside[drawn].sum()
        return (
            f"The points are {count:,} of the {inside.sum():,} rows in the selection, and "
            f"{len(drawn) - count:,} of the {(~inside).sum():,} others, drawn at random."
        )
    return (
        f"A random sample: {t[drawn].sum():,} of {t.sum():,} treated, "
        f"{(~t[drawn]).sum():,} of {(~t).sum():,} controls."
    )
