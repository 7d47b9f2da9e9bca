"""How the solvers' functions are compiled."""

from collections.abc import Callable
from typing import Any

import numba

from ahb.boxes.kernel_cache import keep_on_disk

_njit: Any = numba.njit  # its type stubs lack the options used here


def kernel(function: Callable[..., Any]) -> Any:
    """A function that Python calls. Its helpers and constants must be in modules of its folder.

    Without the GIL, joblib's threads run kernels side by side; numba's own `parallel` aborts when
    two threads call it.
    """
    return keep_on_disk(_njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True))


# Only compiled code may call the other two kinds. Leaving out the wrapper for Python, and the
# reference counts where nothing is allocated, halves the compile time and speeds up each call.
_WITHOUT_WRAPPERS = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
allocating = _njit(_nrt=True, **_WITHOUT_WRAPPERS)
helper = _njit(_nrt=False, **_WITHOUT_WRAPPERS)
# Each function compiles all that it calls afresh, so a small one around a large one is costly.
inlined = _njit(inline="always", **_WITHOUT_WRAPPERS)
