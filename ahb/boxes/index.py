"""Covariates as ranks, and an index that finds the rows in a box 64 at a time.

A row's *code* on a covariate is the rank of its value among the distinct values. After the ranks
come the *switches*, which are in or out as a whole: each level of a category, and "missing".

A *box* is one int32 vector: the p lowest ranks, the p highest ranks, then 0 or 1 for each switch.
Where no rank is inside, the lowest is above the highest.

*New units* are numbered after the rows. They have codes, but are in no set of rows.
"""

from typing import NamedTuple

import numpy as np

from ahb.boxes.bits import (
    copy,
    flip_all,
    keep_common,
    list_common,
    mark,
    pack,
    row_buffer,
    unsigned,
)
from ahb.boxes.compiler import helper, kernel
from ahb.boxes.references import by_reference

_FEWEST_CHECKPOINTS, _MOST_CHECKPOINTS = 8, 256
_SHORTEST_STRIDE = 8
_CHECKPOINT_BYTES = 400e6


class RankIndex(NamedTuple):
    codes: np.ndarray  # covariates by rows, and then by new units
    ranks: np.ndarray  # how many ranks each covariate has
    switch_start: np.ndarray  # where each covariate's switches begin in a box; p + 1 entries
    code_start: np.ndarray  # where each covariate begins in the arrays with an entry per code
    value: np.ndarray  # per code: the value of a rank, the level of a switch, NaN for missing
    rows_below: np.ndarray  # per code, and one past the last: how many rows have a lower code
    by_code: np.ndarray  # each covariate's rows, sorted by code
    checkpoints: np.ndarray  # [k, c] holds the first c * stride rows of by_code[k], as bits
    stride: int
    everyone: np.ndarray  # all rows, as bits


def make_index(x: np.ndarray, is_category: np.ndarray) -> RankIndex:
    """Index a rows-by-covariates array in which NaN is missing."""
    n, p = x.shape
    codes = np.empty((p, n), np.int32)
    ranks = np.zeros(p, np.int64)
    switches = np.zeros(p, np.int64)
    values = []
    for k in range(p):
        distinct, codes[k] = np.unique(x[:, k], return_inverse=True)
        ranks[k] = 0 if is_category[k] else np.count_nonzero(~np.isnan(distinct))
        switches[k] = len(distinct) - ranks[k]
        values.append(np.append(distinct, np.nan))
    return index_codes(codes, ranks, switches, np.concatenate(values))


def index_codes(
    codes: np.ndarray, ranks: np.ndarray, switches: np.ndarray, value: np.ndarray
) -> RankIndex:
    """`switches` is how many each covariate has."""
    p, n = codes.shape
    sizes = ranks + switches + 1
    counts = (np.bincount(own + 1, minlength=size) for own, size in zip(codes, sizes, strict=True))
    by_code = np.argsort(codes, axis=1).astype(np.int32, order="C")
    affordable = int(_CHECKPOINT_BYTES / (p * n / 8))
    count = min(_MOST_CHECKPOINTS, max(_FEWEST_CHECKPOINTS, affordable))
    stride = max(_SHORTEST_STRIDE, -(-n // count))
    return RankIndex(
        codes=np.ascontiguousarray(codes),
        ranks=ranks,
        switch_start=2 * p + np.append(0, np.cumsum(switches)),
        code_start=np.append(0, np.cumsum(sizes)),
        value=value,
        rows_below=np.concatenate([np.cumsum(each) for each in counts]),
        by_code=by_code,
        checkpoints=_checkpoints(by_code, stride),
        stride=stride,
        everyone=pack(np.ones(n, bool)),
    )


@kernel
def _checkpoints(by_code: np.ndarray, stride: int) -> np.ndarray:
    p, n = by_code.shape
    count = (n + stride - 1) // stride
    out = np.zeros((p, count + 1, (n + 63) // 64), np.uint64)
    for k in range(p):
        for c in range(count):
            bits = out[k, c + 1]
            copy(out[k, c], bits)
            for place in range(c * stride, min(n, (c + 1) * stride)):
                mark(bits, by_code[k, place])
    return out


@helper
def _near_rows_below(index: RankIndex, k: int, code: int) -> tuple[np.ndarray, np.ndarray]:
    """The checkpoint nearest to the rows with a lower code, and the few rows that it has wrong."""
    place, n = index.rows_below[index.code_start[k] + code], index.by_code.shape[1]
    nearest = index.checkpoints.shape[1] - 1
    if place < n:
        nearest = (place + index.stride // 2) // index.stride
    reached = min(n, nearest * index.stride)
    return index.checkpoints[k, nearest], index.by_code[
        k, min(place, reached) : max(place, reached)
    ]


@helper
def rows_meeting(index: RankIndex, box: np.ndarray, k: int, out: np.ndarray) -> None:
    """The rows that meet the box's condition on covariate k."""
    low, beyond = np.int64(box[k]), np.int64(box[len(index.ranks) + k]) + 1
    if low >= beyond:
        low = beyond = np.int64(0)
    below, wrong_below = _near_rows_below(index, k, low)
    up_to, wrong_up_to = _near_rows_below(index, k, beyond)
    for i in range(len(out)):  # one pass, since a large table's checkpoints are slow to fetch
        out[i] = below[i] ^ up_to[i]
    flip_all(out, wrong_below)
    flip_all(out, wrong_up_to)
    first, switches = index.switch_start[k], index.switch_start[k + 1] - index.switch_start[k]
    previous = 0
    for s in range(switches + 1):
        current = box[first + s] if s < switches else 0
        if current != previous:
            below, wrong_below = _near_rows_below(index, k, index.ranks[k] + s)
            for i in range(len(out)):
                out[i] ^= below[i]
            flip_all(out, wrong_below)
        previous = current


@helper
def is_open(index: RankIndex, box: np.ndarray, k: int) -> bool:
    """Whether the box asks nothing of covariate k."""
    admits_all = box[k] <= 0 and box[len(index.ranks) + k] >= index.ranks[k] - 1
    for s in range(index.switch_start[k], index.switch_start[k + 1]):
        admits_all &= box[s] == 1
    return admits_all


@helper
def open_up(index: RankIndex, box: np.ndarray, k: int) -> None:
    """Drop the box's condition on covariate k."""
    box[k], box[len(index.ranks) + k] = 0, index.ranks[k] - 1
    for s in range(index.switch_start[k], index.switch_start[k + 1]):
        box[s] = 1


@helper
def rows_inside(index: RankIndex, box: np.ndarray, condition: np.ndarray, out: np.ndarray) -> None:
    """The rows inside the box."""
    copy(index.everyone, out)
    for k in range(len(index.ranks)):
        if not is_open(index, box, k):
            rows_meeting(index, box, k, condition)
            keep_common(out, condition)


@helper
def stretch(index: RankIndex, box: np.ndarray, k: int, rows: np.ndarray) -> None:
    """Widen the box's condition on covariate k until the rows meet it."""
    p, ranks, codes = len(index.ranks), index.ranks[k], index.codes[k]
    first_switch = index.switch_start[k] - ranks
    low, high = box[k], box[p + k]
    for row in rows:
        code = codes[unsigned(row)]
        if code < ranks:
            low, high = min(low, code), max(high, code)
        else:
            box[first_switch + code] = 1
    box[k], box[p + k] = low, high


@helper
def is_new(index: RankIndex, unit: int) -> bool:
    return unit >= index.by_code.shape[1]


@kernel
def hull(index: RankIndex, rows: np.ndarray, out: np.ndarray) -> None:
    """The smallest box that holds the rows."""
    index = by_reference(index)
    p = len(index.ranks)
    for i in range(len(out)):
        out[i] = 0
    for k in range(p):
        out[k], out[p + k] = index.ranks[k], -1
        stretch(index, out, k, rows)


@kernel
def members(index: RankIndex, box: np.ndarray) -> np.ndarray:
    """The rows inside a box, in order."""
    index = by_reference(index)
    condition, inside = np.empty_like(index.everyone), np.empty_like(index.everyone)
    rows = row_buffer(index.codes.shape[1])
    rows_inside(index, box, condition, inside)
    return rows[: list_common(inside, inside, rows)]
