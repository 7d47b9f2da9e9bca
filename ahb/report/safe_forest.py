"""A forest plot's subgroups under the rules for small groups.

Subgroups average to the headline, so a withheld one could be worked out from the rest. A small one
is therefore pooled with another, and estimated with it.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ahb.diagnostics.bands import MISSING, Group, banded, cut, edge_texts, quantile_edges
from ahb.diagnostics.circularity import Encoded, column_source, encode_column
from ahb.diagnostics.results import ForestColumn
from ahb.diagnostics.subgroups import compared
from ahb.edges import exact_text
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.matching.matching import effective_size
from ahb.report.disclosure import TOO_LITTLE, cut_stand_in, fewest_rows
from ahb.report.pooling import pool_label
from ahb.report.withholding import is_pool, loses_a_few, safe_lines
from ahb.wording.text import group_label

_Block = tuple[int, ...]  # places in a list of groups
_ON_THE_OUTCOME = "it gives away the outcome"
_TOO_SMALL = "it has no two groups that are large enough"
_TOO_ALIKE = "a group differs from one of another column by only a few units"


class SafeColumn(NamedTuple):
    name: str
    # As from `subgroups`, with only the effects, rounded. `units` is NaN where it is withheld.
    table: pd.DataFrame | None = None
    left_out: str = ""  # why there is no table
    is_pooled: bool = False
    places: np.ndarray | None = None  # each focal unit's group


def safe_columns(fit: Fit, chosen: Sequence[ForestColumn]) -> list[SafeColumn]:
    """`fit` is the run's own. A column gives way to an earlier one that is nearly the same."""
    fewest, safe = fewest_rows(fit), list[SafeColumn]()
    for each in chosen:
        found = _safe_column(fit, each, fewest)
        if any(_nearly_same(found.places, other.places, fewest) for other in safe):
            found = SafeColumn(found.name, left_out=_TOO_ALIKE)
        safe.append(found)
    return safe


def _safe_column(fit: Fit, chosen: ForestColumn, fewest: int) -> SafeColumn:
    name, column = chosen["column"], encode_column(fit, chosen["column"])
    if column_source(fit, column):
        return SafeColumn(name, left_out=_ON_THE_OUTCOME)
    covariate, values = column.covariate, column.values
    how = covariate, values, fit.focal, chosen["bands"], fit.study.sample_weights
    if len(edges := np.array(chosen["cuts"] or quantile_edges(*how))):
        texts = _edge_texts(column, edges, bool(chosen["cuts"]), fewest)
        gaps = [(MISSING, np.isnan(values))] * bool(np.isnan(values[fit.focal]).any())
        groups = banded(covariate, values, edges, texts) + gaps
    else:
        texts, groups = [], cut(*how)
    few_matches: set[_Block] = set()

    def rows_of(block: _Block) -> np.ndarray:
        return np.any([groups[k][1] for k in block], axis=0)

    def size(block: _Block) -> float:
        return 0 if block in few_matches else _people(fit, name, rows_of(block))

    blocks: list[_Block] = [(k,) for k in range(len(groups))]
    while len(blocks := _pooled(blocks, size, fewest, len(edges))) > 1:
        labels = [_label(fit, column, groups, texts, block, fewest) for block in blocks]
        masks = list(map(rows_of, blocks))
        table = compared(fit, column, list(zip(labels, masks, strict=True)))
        used = table[["n_treated", "n_control"]].min(axis=1)
        if used.min() >= fewest:
            places = np.argmax([mask[fit.focal] for mask in masks], axis=0)
            shown = _effects_only(fit, name, table, fewest)
            return SafeColumn(name, shown, "", len(blocks) < len(groups), places)
        few_matches |= {block for block, count in zip(blocks, used, strict=True) if count < fewest}
    return SafeColumn(name, left_out=_TOO_SMALL)


def _people(fit: Fit, name: str, rows: np.ndarray) -> float:
    """The fewest of its focal units and, as in Table 1, of its rows in each arm."""
    t, weights = fit.study.t[rows], fit.study.sample_weights[fit.focal][rows[fit.focal]]
    arms = [] if name == fit.study.roles.treatment else [t.sum(), (~t).sum()]
    return min([round(effective_size(weights), 6) if len(weights) else 0, *arms])


def _pooled(
    blocks: list[_Block], size: Callable[[_Block], float], fewest: int, edges: int
) -> list[_Block]:
    """A small band joins its smaller neighbour. Small levels make one pool, which comes last.

    The first `edges` + 1 groups are bands, if there are edges.
    """
    sizes = {block: size(block) for block in blocks}
    while len(sizes) > 1 and sizes[small := min(sizes, key=sizes.__getitem__)] < fewest:
        others = [block for block in sizes if block != small]
        if not edges:
            near = [block for block in others if len(block) > 1 or sizes[block] < fewest]
        else:
            bands = [k for k in small if k <= edges]
            near = [
                b for b in others if any(abs(j - k) == 1 for j in b if j <= edges for k in bands)
            ]
        other = min(near or others, key=sizes.__getitem__)
        del sizes[small], sizes[other]
        joined = tuple(sorted(small + other))
        sizes[joined] = size(joined)
    return sorted(sizes, key=lambda block: (not edges and len(block) > 1, block))


def _edge_texts(column: Encoded, edges: np.ndarray, typed: bool, fewest: int) -> list[str]:
    covariate, values = column.covariate, column.values
    show = covariate.text if covariate.kind == "date" else exact_text
    exact = edge_texts(covariate, values, edges, typed)
    stand_ins = (cut_stand_in(covariate, values, edge, fewest, typed) for edge in edges)
    return [
        text if stand_in is None else f"≈{show(stand_in)}"
        for text, stand_in in zip(exact, stand_ins, strict=True)
    ]


def _label(
    fit: Fit, column: Encoded, groups: list[Group], texts: list[str], block: _Block, fewest: int
) -> str:
    """`texts` are those of the edges, if the groups are bands."""
    if len(block) == 1:
        return groups[block[0]][0]
    if not texts:
        name, members = column.covariate.name, (groups[k] for k in block)
        levels = [
            ("missing" if label == MISSING else group_label(fit, name, label), int(rows.sum()))
            for label, rows in members
        ]
        return pool_label(levels, fewest)
    bands = [k for k in block if k <= len(texts)]
    low, high = bands[0] - 1, bands[-1]
    over = "after" if column.covariate.kind == "date" else "over"
    ends = [f"{over} {texts[low]}"] if low >= 0 else []
    ends += [f"up to {texts[high]}"] if high < len(texts) else []
    return (", ".join(ends) or "any value") + ", or missing" * (len(bands) < len(block))


def _effects_only(fit: Fit, name: str, table: pd.DataFrame, fewest: int) -> pd.DataFrame:
    """No arm's own figure, and no reason or note, which could tell of the outcome or a level."""
    show, lines = fit.amounts, [e for e in safe_lines(fit, None) if e.covariate == name]
    # Table 1's counts less these would give those that it pools or withholds.
    hidden = any(is_pool(line) or None in line.summaries for line in lines if line.kind != "mean")
    hidden |= bool(lines) and loses_a_few(fit, fewest, True)
    effects = (show.factor * table[["estimate", "low", "high"]]).round(show.decimals) / show.factor
    return effects.assign(
        units=np.nan if hidden else table["units"],
        reason=table["reason"].where(table["reason"].isna(), TOO_LITTLE),
        # Only its side of the limit, since it can be that of a small level.
        worst_smd=(1.0 * (table["worst_smd"] > WORST_GOOD_SMD)).where(table["worst_smd"].notna()),
        p_value=table["p_value"],
    )


def _nearly_same(ours: np.ndarray | None, theirs: np.ndarray | None, fewest: int) -> bool:
    """Whether some groups' total less the other column's would describe a few units."""
    if ours is None or theirs is None:
        return False
    cells = np.zeros((ours.max() + 1, theirs.max() + 1))
    np.add.at(cells, (ours, theirs), 1)
    # Each group, each run of the first few, and the rest beside each of those.
    sets = [np.vstack([np.eye(count), np.tri(count)[:-1]]) for count in cells.shape]
    first, second = np.vstack([sets[0], 1 - sets[0]]), sets[1]
    apart = first @ cells @ (1 - second).T + (1 - first) @ cells @ second.T
    return bool(((apart > 0) & (apart < fewest)).any())
