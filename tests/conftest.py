import gc
import os
import runpy
import sys

import pytest

# The tests share their cores, so idle threads must sleep at once. numpy reads these as it loads.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
gc.set_threshold(50_000)  # each full collection walks all that is imported


@pytest.fixture
def script(tmp_path, monkeypatch):
    """Exports a result's script, runs it in this process for speed, and gives its exit status."""

    def run(result, *arguments):
        result.export("script", tmp_path / "run.py")
        monkeypatch.setattr(sys, "argv", ["run.py", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            runpy.run_path(str(tmp_path / "run.py"), run_name="__main__")
        return ending.value.code

    return run
