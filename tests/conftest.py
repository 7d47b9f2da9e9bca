import runpy
import sys

import pytest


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
