"""Importing only what is used, and no sooner."""

import gc
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import lazy_loader


def on_demand(
    package: str, path: Iterable[str], names: Mapping[str, list[str]] | None = None
) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """A package's `__getattr__` and `__dir__`, for its modules and for some `names` in each."""
    modules = [module.name for module in pkgutil.iter_modules(path) if module.name[0] != "_"]
    return lazy_loader.attach(package, modules, names)[:2]


def imported(name: str) -> Any:
    """The "module:function" that this process is to run.

    Imports make some 300,000 objects that live until the end. Left to itself, the garbage
    collector goes through them many times as they come, and again at the exit.
    """
    if name.partition(":")[0] in sys.modules:
        return pkgutil.resolve_name(name)
    with without_collecting():
        function = pkgutil.resolve_name(name)
        gc.freeze()
    return function


@contextmanager
def without_collecting() -> Iterator[None]:
    """For work that makes very many objects and drops few."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
