"""The addresses that pages link to."""

from urllib.parse import urlencode

from ahb.runs.run import Run
from ahb.runs.upload import Upload


def setup_address(upload: Upload) -> str:
    return f"/data/{upload.id}"


def run_address(run: Run, page: str = "explore", **view: str) -> str:
    """For example `run_address(run, unit="17")`."""
    return f"/runs/{run.id}/{page}" + (f"?{urlencode(view)}" if view else "")


def shared_address(token: str) -> str:
    return f"/runs/{token}/explore"


def export_address(run: Run, what: str, ending: str) -> str:
    return f"/api/runs/{run.id}/exports/{what}.{ending}"


def people_address(run: Run, what: str = "", **query: str) -> str:
    """Where a list of new people is sent, or with `what`, where a file is fetched."""
    return f"/api/runs/{run.id}/people" + (f"/{what}?{urlencode(query)}" if what else "")


def saved_run_address(run: Run) -> str:
    return f"/api/runs/{run.id}/run.ahb"
