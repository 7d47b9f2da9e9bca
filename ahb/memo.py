"""Remembered results. Callers of one result share one computation, and delay no other."""

from collections.abc import Callable
from functools import wraps
from threading import Condition
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from cachetools import LRUCache, cached
from cachetools.keys import hashkey, methodkey

Function = TypeVar("Function", bound=Callable[..., Any])
Copy = TypeVar("Copy")


class _Numbers:
    """Stands for what a fit and its copies have in common, and lives as long as any of them."""


_NUMBERS: WeakKeyDictionary[object, _Numbers] = WeakKeyDictionary()


def memoised(function: Function, most: int = 32, key: Callable[..., Any] = hashkey) -> Function:
    """Keeps the `most` latest results. Callers must not change one."""
    return cast(Function, cached(LRUCache(most), key, condition=Condition())(function))


def per_fit(function: Function, owner: Callable[[object], object] = lambda fit: fit) -> Function:
    """Memoises `function(fit, *hashable)` while the fit lives, so no result may hold the fit."""
    memos: WeakKeyDictionary[object, Function] = WeakKeyDictionary()

    def memo_of(fit: object) -> Function:
        key = owner(fit)
        return memos.get(key) or memos.setdefault(key, memoised(function, 64, methodkey))

    @wraps(function)
    def remembering(fit: object, *arguments: Any) -> Any:
        return memo_of(fit)(fit, *arguments)

    vars(remembering)["memo_of"] = memo_of
    return cast(Function, remembering)


def is_remembered(function: Any, fit: object, *arguments: Any) -> bool:
    """For a function under `per_fit`."""
    memo = function.memo_of(fit)
    with memo.cache_lock:
        return memo.cache_key(fit, *arguments) in memo.cache


def remember(result: object, function: Any, fit: object, *arguments: Any) -> None:
    """Gives a function under `per_fit` a result that another process worked out."""
    memo = function.memo_of(fit)
    with memo.cache_lock:
        memo.cache[memo.cache_key(fit, *arguments)] = result


def same_numbers(fit: object, copy: Copy) -> Copy:
    """Returns the copy of the fit, which differs only in its words or in the table's columns."""
    _NUMBERS[copy] = _NUMBERS.setdefault(fit, _Numbers())
    return copy


def per_numbers(function: Function) -> Function:
    """As `per_fit`, but fits with the `same_numbers` share a result. It must use no label."""
    return per_fit(function, lambda fit: _NUMBERS.setdefault(fit, _Numbers()))
