"""Compiled kernels after an upgrade, and where they cannot be kept. Each uses a tiny kernel."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ahb

pytestmark = pytest.mark.slow

PACKAGE = Path(ahb.__file__).parent
CALL = "from ahb.boxes.outer import outer; print(outer(1), sum(outer.stats.cache_hits.values()))"
HELPER = "from ahb.boxes.compiler import helper\n@helper\ndef inner(x):\n    return x + {}\n"
KERNEL = """from ahb.boxes.compiler import kernel
from ahb.boxes.inner import inner
@kernel
def outer(x):
    return inner(x)
"""


@pytest.fixture
def boxes(tmp_path):
    """The compiler in a package of its own, with a kernel whose helper is in another file."""
    (folder := tmp_path / "ahb" / "boxes").mkdir(parents=True)
    (folder.parent / "__init__.py").touch()
    for name in ("compiler.py", "kernel_cache.py"):
        shutil.copy(PACKAGE / "boxes" / name, folder)
    (folder / "inner.py").write_text(HELPER.format(1))
    (folder / "outer.py").write_text(KERNEL)
    return folder


def printed(root, code=CALL, **changes):
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    environment |= {"PYTHONPATH": str(root), **changes}
    command = [sys.executable, "-B", "-c", code]
    return subprocess.check_output(command, cwd=root, env=environment, text=True).split()


def without_a_home(root):
    """A file where a folder should be stops root too, which permissions do not."""
    (blocked := root / "ahb" / "boxes" / "__pycache__").touch()
    (root / "temp").mkdir()
    return {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked), "TMPDIR": str(root / "temp")}


def test_a_change_to_a_helper_in_another_file_compiles_the_kernel_again(boxes, tmp_path):
    assert [printed(tmp_path), printed(tmp_path)] == [["2", "0"], ["2", "1"]]
    (boxes / "inner.py").write_text(HELPER.format(7))
    assert printed(tmp_path) == ["8", "0"]
    assert len(list(boxes.glob("__pycache__/*.nbi"))) == 1


def test_a_damaged_cache_is_made_again(boxes, tmp_path):
    printed(tmp_path)
    for path in boxes.glob("__pycache__/*"):
        path.write_bytes(b"")
    assert [printed(tmp_path), printed(tmp_path)] == [["2", "0"], ["2", "1"]]


@pytest.mark.skipif(os.name != "posix", reason="Permission bits are POSIX.")
def test_without_a_home_kernels_are_kept_in_a_private_temporary_folder(boxes, tmp_path):
    homeless = without_a_home(tmp_path)
    assert [printed(tmp_path, **homeless) for _ in range(2)] == [["2", "0"], ["2", "1"]]
    [folder] = (tmp_path / "temp").iterdir()
    folder.chmod(0o777)
    assert printed(tmp_path, **homeless) == ["2", "0"]


def test_the_package_imports_where_nothing_can_be_written(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "ahb", ignore=shutil.ignore_patterns("__pycache__"))
    homeless = without_a_home(tmp_path)
    (tmp_path / "ahb" / "boxes" / "inner.py").write_text(HELPER.format(1))
    (tmp_path / "ahb" / "boxes" / "outer.py").write_text(KERNEL)
    no_temp = f"import tempfile; tempfile.tempdir = {homeless['HOME']!r}; import ahb; {CALL}"
    assert printed(tmp_path, no_temp, **homeless) == ["2", "0"]
