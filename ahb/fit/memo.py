"""Remembering what was derived from a fit, for exactly as long as the fit lives."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from ahb.fit.fit import Fit

Function = TypeVar("Function", bound=Callable[..., Any])
_MOST_RESULTS = 64


def per_fit(function: Function) -> Function:
    """Cache `function(fit, *hashable_arguments)` on the fit. Callers must not change a result."""

    @wraps(function)
    def remembering(fit: Fit, *arguments: Any) -> Any:
        results = vars(fit).setdefault(f"{function.__module__}.{function.__qualname__}", {})
        try:
            return results[arguments]
        except KeyError:
            if len(results) >= _MOST_RESULTS:
                results.clear()
            result = results[arguments] = function(fit, *arguments)
            return result

    return cast(Function, remembering)
