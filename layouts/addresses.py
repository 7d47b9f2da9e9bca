"""The addresses that pages link to."""

from urllib.parse import urlencode

from ahb.runs.run import Run
from ahb.runs.upload import Upload


def setup_address(upload: Upload) -> str:
    return f"/data/{upload.id}"


def run_address(run: Run, page: str = "explore", **view: str) -> str:
    """For example `run_address(run, unit="17")`."""
    return f"/runs/{run.id}/{page}" + (f"?{urlencode(view)}" if view else "")
