"""Remembered results. Callers of one result share one computation, and delay no other."""

from collections.abc import Callable
from functools import wraps
from threading import Condition
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from cachetools import LRUCache, cached
from cachetools.keys import hashkey, methodkey

Function = TypeVar("Function", bound=Callable[..., Any])


def memoised(function: Function, most: int = 32, key: Callable[..., Any] = hashkey) -> Function:
    """Keeps the `most` latest results. Callers must not change one."""
    return cast(Function, cached(LRUCache(most), key, condition=Condition())(function))


def per_fit(function: Function) -> Function:
    """Memoises `function(fit, *hashable)` while the fit lives, so no result may hold the fit."""
    memos: WeakKeyDictionary[object, Function] = WeakKeyDictionary()

    @wraps(function)
    def remembering(fit: object, *arguments: Any) -> Any:
        memo = memos.get(fit) or memos.setdefault(fit, memoised(function, 64, methodkey))
        return memo(fit, *arguments)

    return cast(Function, remembering)
