"""How the solvers' functions are compiled."""

from typing import Any

import numba

_njit: Any = numba.njit  # its type stubs lack the options used here

# Python calls these. Without the GIL, joblib's threads run them side by side; numba's own
# `parallel` aborts when two threads call it.
kernel = _njit(nogil=True, cache=True, error_model="numpy", no_cfunc_wrapper=True)

# Only compiled code may call the other two kinds. Leaving out the wrapper for Python, and the
# reference counts where nothing is allocated, halves the compile time and speeds up each call.
_WITHOUT_WRAPPERS = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
allocating = _njit(_nrt=True, **_WITHOUT_WRAPPERS)
helper = _njit(_nrt=False, **_WITHOUT_WRAPPERS)
