"""Sets of rows as bits, 64 to a word."""

from typing import Any

import numba
import numpy as np
from numba import extending

from ahb.boxes.compiler import helper, kernel

ONE = np.uint64(1)
# numba checks each signed index for being negative, which slows the innermost loops.
unsigned: Any = np.uint32
intrinsic: Any = extending.intrinsic  # its type stub keeps the first argument, which numba supplies


@intrinsic
def _lowest_bit(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, True))

    return numba.int64(numba.uint64), generate


@intrinsic
def _bits_set(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(numba.uint64), generate


def pack(mask: np.ndarray) -> np.ndarray:
    """A boolean mask as words."""
    padded = np.pad(mask, (0, -len(mask) % 64))
    return np.packbits(padded, bitorder="little").view(np.uint64)


@helper
def flip_all(bits: np.ndarray, rows: np.ndarray) -> None:
    for row in rows:
        bits[unsigned(row >> 6)] ^= ONE << np.uint64(row & 63)


@helper
def mark(bits: np.ndarray, row: int) -> None:
    bits[unsigned(row >> 6)] |= ONE << np.uint64(row & 63)


@helper
def holds(bits: np.ndarray, row: int) -> bool:
    return (bits[unsigned(row >> 6)] >> np.uint64(row & 63)) & ONE == ONE


@helper
def copy(source: np.ndarray, out: np.ndarray) -> None:
    """`out[:] = source`, which numba compiles slowly and runs slowly."""
    for i in range(len(source)):
        out[i] = source[i]


@helper
def intersect(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = a[i] & b[i]


@helper
def subtract(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = a[i] & ~b[i]


@helper
def keep_common(bits: np.ndarray, other: np.ndarray) -> None:
    """`intersect` in place. Passing one array twice would stop the loop being vectorised."""
    for i in range(len(bits)):
        bits[i] &= other[i]


@helper
def count_common(a: np.ndarray, b: np.ndarray) -> int:
    total = 0
    for i in range(len(a)):
        total += _bits_set(a[i] & b[i])
    return total


@helper
def list_common(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> int:
    """Write the rows in both sets to `out`, in order, and return how many there are."""
    # List the non-empty words first, in the tail that `row_buffer` reserves for them. That takes
    # no branch, and a mispredicted branch on each empty word would cost more.
    occupied = out[len(out) - len(a) :]
    words = 0
    for i in range(len(a)):
        occupied[unsigned(words)] = i
        words += (a[i] & b[i]) != 0
    count = 0
    for w in range(words):
        i = unsigned(occupied[w])
        word = a[i] & b[i]
        while word:
            out[unsigned(count)] = i * 64 + _lowest_bit(word)
            count += 1
            word &= word - ONE
    return count


@kernel
def row_buffer(rows: int) -> np.ndarray:
    """An `out` for `list_common`: room for every row, and for one number a word."""
    return np.empty(rows + rows // 64 + 1, np.int32)
