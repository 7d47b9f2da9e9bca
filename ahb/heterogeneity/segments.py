"""A few plain segments, chosen on one half of the rows and estimated on the other."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import chi2, norm

from ahb.diagnostics.subgroups import subgroup_on_its_own
from ahb.fit.fit import Fit
from ahb.heterogeneity.records import Segment, Split
from ahb.heterogeneity.scores import Scores
from ahb.models.folds import at_most, held_out
from ahb.study.study import Study

_LEAST_SHARE, _FEWEST_ROWS = 0.12, 20  # of the focal units, and of each arm, in the choosing half
_CUTS, _MOST_LEVELS_TRIED, _MOST_LEVELS_LISTED = 9, 40, 3
_CLEAR = 2.8  # a z. Only a second condition needs it: the other half can judge the first.
_COVARIATES_ALLOWED_FOR = 10  # by `_CLEAR`. Among many more, some noise would always pass it.
_MOST_TO_CHOOSE = 25_000  # per arm


class _Choosing(NamedTuple):
    """The rows that choose the segments."""

    study: Study
    scores: Scores
    shares: np.ndarray  # each one's, of the focal units


def find_segments(fit: Fit, scores: Scores) -> list[Segment]:
    """The highest held-out effect first. Its matches are held out too, and lie in the segment."""
    study, weights = fit.study, fit.matching.focal_weights
    held = held_out_half(fit)
    chooses = ~held
    chooses[chooses] = at_most(study.t[chooses], _MOST_TO_CHOOSE, fit.settings.seed)
    shares = weights[chooses] / (weights[chooses].sum() or 1)
    choosing = _Choosing(study.without(~chooses, "held out"), scores.take(chooses), shares)
    leaves = [
        leaf for side in _best_split(choosing, []) for leaf in _best_split(choosing, side) or [side]
    ]
    segments = []
    for splits in leaves:
        rows = segment_rows(study, splits)
        units, share = int(rows[fit.focal].sum()), float(np.average(rows, weights=weights))
        found = subgroup_on_its_own(fit, rows & held)
        segments.append(Segment(splits=splits, units=units, share=share, held_out=found))
    return sorted(
        segments, key=lambda each: np.inf if (e := each["held_out"]["estimate"]) is None else -e
    )


def held_out_half(fit: Fit) -> np.ndarray:
    """A mask of the rows that have no part in choosing the segments."""
    return held_out(fit.study, 0.5, fit.settings.seed)


def segment_rows(study: Study, splits: Sequence[Split]) -> np.ndarray:
    rows = np.ones(len(study), bool)
    for split in splits:
        values, over, up_to = study.values(split["covariate"]), split["over"], split["up_to"]
        inside = (
            np.ones(len(study), bool)
            if split["levels"] is None
            else np.isin(values, split["levels"])
        )
        inside &= (over is None or values > over) & (up_to is None or values <= up_to)
        rows &= np.where(np.isnan(values), split["missing"], inside)
    return rows


def segments_p_value(segments: Sequence[Segment]) -> float | None:
    """Cochran's Q. No row is in two segments' estimates."""
    found = [each["held_out"] for each in segments if each["held_out"]["se"]]
    if len(found) < 2:
        return None
    estimates, errors = np.array([(each["estimate"], each["se"]) for each in found]).T
    gaps = (estimates - np.average(estimates, weights=errors**-2)) / errors
    return float(chi2.sf(gaps @ gaps, len(found) - 1))


def _best_split(choosing: _Choosing, within: list[Split]) -> list[list[Split]]:
    """Both sides of the clear split that parts the effects most, or else of the clearest."""
    study, rows = choosing.study, segment_rows(choosing.study, within)
    scores, shares = choosing.scores.take(rows), choosing.shares[rows]
    excess = len(study.names) / _COVARIATES_ALLOWED_FOR
    clear = norm.isf(norm.sf(_CLEAR) / excess) if within and excess > 1 else _CLEAR
    found: list[tuple[float, float, tuple[Split, Split]]] = []
    for name in study.names:
        tried = [(pair, segment_rows(study, pair[:1])) for pair in _pairs(choosing, name, rows)]
        tried = [
            e for e in tried if all(_is_large(choosing, rows & side) for side in (e[1], ~e[1]))
        ]
        if tried:
            sides = 1.0 * np.column_stack([first[rows] for _, first in tried])
            z, share = np.abs(scores.slopes(sides).z), shares @ sides / shares.sum()
            parted = scores.evenly().slopes(sides).estimate ** 2 * share * (1 - share)
            found += zip(parted * (z >= clear), z, (pair for pair, _ in tried), strict=True)
    if not found:
        return []
    _, z, pair = max(found, key=lambda each: each[:2])
    return [_narrowed(within, side) for side in pair] if z >= clear or not within else []


def _is_large(choosing: _Choosing, rows: np.ndarray) -> bool:
    fewest = np.bincount(choosing.study.t[rows], minlength=2).min()
    return bool(fewest >= _FEWEST_ROWS and choosing.shares[rows].sum() >= _LEAST_SHARE)


def _pairs(choosing: _Choosing, name: str, rows: np.ndarray) -> Iterator[tuple[Split, Split]]:
    """Each way to part the rows on one covariate. Those that lack it go with the larger side."""
    covariate, values = choosing.study.covariate(name), choosing.study.values(name)
    seen, whole = (
        values[rows & ~np.isnan(values)],
        Split(covariate=name, over=None, up_to=None, levels=None, missing=False),
    )
    if not len(seen):
        return
    if covariate.kind == "category":
        for few in _level_sets(choosing.scores.take(rows), values[rows]):
            rest = [level for level in range(len(covariate.levels)) if level not in few]
            yield whole | {"levels": few}, whole | {"levels": rest, "missing": True}
    else:
        for cut in _round_cuts(seen, covariate.kind == "number"):
            below = bool(np.mean(seen <= cut) > 0.5)
            yield (
                whole | {"up_to": cut, "missing": below},
                whole | {"over": cut, "missing": not below},
            )
    yield whole, whole | {"levels": [], "missing": True}


def _round_cuts(values: np.ndarray, are_numbers: bool) -> list[float]:
    """The deciles, to two digits of the values' spread."""
    cuts = np.quantile(values, np.arange(1, _CUTS + 1) / (_CUTS + 1), method="inverted_cdf")
    if are_numbers and len(np.unique(values)) > 2 * _CUTS and (spread := cuts[-2] - cuts[1]):
        decimals = 1 - int(np.floor(np.log10(spread)))
        return sorted({round(cut, decimals) + 0.0 for cut in cuts.tolist()})
    return np.unique(cuts).tolist()


def _level_sets(scores: Scores, values: np.ndarray) -> list[list[int]]:
    """Each level alone, and the few whose effects look largest or smallest."""
    levels, counts = np.unique(values[~np.isnan(values)].astype(int), return_counts=True)
    levels = levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS_TRIED]]
    ordered = levels[np.argsort(scores.slopes(1.0 * np.equal.outer(values, levels)).z)].tolist()
    sizes = range(2, min(_MOST_LEVELS_LISTED, len(ordered) // 2) + 1)
    ends = [sorted(each[:size]) for each in (ordered, ordered[::-1]) for size in sizes]
    return [[level] for level in ordered] + ends


def _narrowed(splits: list[Split], further: Split) -> list[Split]:
    """Two conditions on one covariate become one."""
    if not splits or splits[0]["covariate"] != further["covariate"]:
        return [*splits, further]
    both = splits[0], further
    level_sets = [set(each["levels"]) for each in both if each["levels"] is not None]
    return [
        Split(
            covariate=further["covariate"],
            over=max((e["over"] for e in both if e["over"] is not None), default=None),
            up_to=min((e["up_to"] for e in both if e["up_to"] is not None), default=None),
            levels=sorted(set.intersection(*level_sets)) if level_sets else None,
            missing=all(each["missing"] for each in both),
        )
    ]
