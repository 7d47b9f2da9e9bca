"""Keeping compiled kernels on disk.

numba's own cache watches only the file that defines a kernel, although the helpers of other files
are compiled into it. This one watches every module of the kernel's folder. A cache that cannot be
read or written costs a compilation, and nothing else.
"""

import hashlib
import inspect
import os
import stat
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from numba.core import caching
from numba.extending import is_jitted

_PREFIX = "kernels-"


def keep_on_disk(kernel: Any) -> Any:
    """In place of numba's `cache=True`."""
    if is_jitted(kernel):  # it is not under NUMBA_DISABLE_JIT
        with suppress(RuntimeError, OSError):  # no folder can be written to
            kernel._cache = _Cache(kernel.py_func)  # type: ignore[attr-defined]
    return kernel


def file_beside(kernel: Any, name: str) -> Path | None:
    """In the kernel's cache, if it has one. It goes when the cached kernels do."""
    if not isinstance(kept := getattr(kernel, "_cache", None), _Cache):
        return None
    versions = f"{sys.implementation.cache_tag}-{version('numba')}".replace(".", "-")
    return Path(kept.cache_path, f"{kept._impl.prefix}{versions}.{name}")


@cache
def _digest(folder: Path) -> str:
    """Taken once, on import, so that it describes the code that this process runs."""
    sources = (path.read_bytes() for path in sorted(folder.glob("[!.]*.py")))
    return hashlib.sha256(b"\0".join(sources)).hexdigest()[:16]


class _TemporaryLocator(caching.InTreeCacheLocator):
    """The last resort. Without it, each job's process would compile for itself."""

    def __init__(self, py_func: Callable[..., Any], py_file: str) -> None:
        super().__init__(py_func, py_file)
        self._user = os.getuid() if hasattr(os, "getuid") else None  # Windows has a temp per user
        self._private = Path(tempfile.gettempdir(), f"ahb-kernels-{self._user or 0}")
        self._cache_path = str(self._private / self.get_suitable_cache_subpath(py_file))

    def ensure_cache_path(self) -> None:
        # What is in it gets run, so no other user may be able to write there.
        self._private.mkdir(0o700, exist_ok=True)
        found = self._private.lstat()
        is_private = found.st_uid == self._user and not found.st_mode & 0o077
        if not stat.S_ISDIR(found.st_mode) or (self._user is not None and not is_private):
            raise PermissionError(self._private)
        super().ensure_cache_path()


class _Files(caching.CompileResultCacheImpl):
    _locator_classes = [*caching.CacheImpl._locator_classes, _TemporaryLocator]  # noqa: RUF012

    def __init__(self, py_func: Callable[..., Any]) -> None:
        self.prefix = f"{_PREFIX}{_digest(Path(inspect.getfile(py_func)).parent)}-"
        super().__init__(py_func)

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return self.prefix + super().get_filename_base(fullname, abiflags)


class _Cache(caching.FunctionCache):
    _impl_class = _Files

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling damaged bytes raises almost any type
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            for path in Path(self.cache_path).glob(f"{_PREFIX}*"):
                if not path.name.startswith(self._impl.prefix):
                    path.unlink(missing_ok=True)
        with suppress(Exception):  # a full disk, or a damaged index that could not be replaced
            super().save_overload(sig, data)
