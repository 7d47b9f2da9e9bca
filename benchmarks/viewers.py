"""Response times for a class that browses one shared run on loopback while a match runs."""

import io
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import requests

import ahb
from ahb.fit.fit import Fit
from ahb.roles import Roles
from ahb.runs.jobs import Job
from ahb.runs.shares import share
from ahb.runs.workspace import Workspace
from ahb.settings import Settings
from ahb.tables.examples import EXAMPLES
from ahb.tables.reading import ReadOptions
from ahb.wording.names import unit_names
from benchmarks.datasets import covariates_of
from benchmarks.scale import large_table
from tests.browser.client import Client, components, key, opening_calls
from tests.browser.serving import serve

PAUSE_SECONDS = (1, 5)
SHARE_OF_TAB_VISITS = 0.1  # the other actions select a unit
_FIGURES = ["map"]  # the only one that is drawn at first


class Viewer:
    """Sends the requests for data that the pages send. Scripts and styles count as cached."""

    def __init__(self, address: str, token: str, units: list[str], seed: int) -> None:
        self.client, self.run, self.units = Client(address), f"/runs/{token}", units
        self.draw = random.Random(seed)
        self.callbacks = self.client.callbacks()
        self.router = next(each for each in self.callbacks if "..page.children" in each["output"])
        self.seconds: list[float] = []
        self.errors = 0

    def browse(self, until: float) -> None:
        time.sleep(self.draw.uniform(0, PAUSE_SECONDS[1]))
        self._explore()
        while time.monotonic() < until:
            time.sleep(self.draw.uniform(*PAUSE_SECONDS))
            if self.draw.random() < SHARE_OF_TAB_VISITS:
                self._open(self.draw.choice(["diagnostics", "subgroups", "compare"]))
                time.sleep(self.draw.uniform(*PAUSE_SECONDS))
                self._explore()
            else:
                self._fetch("views", unit=self.draw.choice(self.units))

    def _explore(self) -> None:
        self._open("explore")
        self._fetch("views", lacking=_FIGURES)
        for name in ("pins", "verdict"):
            self._fetch(name)

    def _open(self, tab: str) -> None:
        if answer := self._timed(partial(self.client.show, f"{self.run}/{tab}", self.router)):
            page = {key(props["id"]): props for props in components(answer.json())}
            self.errors += "run-id" not in page
            for call in opening_calls(self.callbacks, page):
                self._timed(partial(self.client.call, call))

    def _fetch(self, name: str, **query: Any) -> None:
        self._timed(partial(self.client.get, f"{self.run}/explore/{name}.json", params=query))

    def _timed(self, ask: Callable[[], requests.Response]) -> requests.Response | None:
        started = time.perf_counter()
        try:
            answer = ask()
            answer.raise_for_status()
        except requests.RequestException:
            self.errors += 1
            return None
        finally:
            self.seconds.append(time.perf_counter() - started)
        self.errors += b"notice error" in answer.content  # a callback's fault comes with a 200
        return answer


def measure(
    viewers: int = 30, seconds: int = 60, fit: Fit | None = None
) -> Iterator[dict[str, Any]]:
    """The server starts cold, so the first viewers also wait for the run to be loaded."""
    if fit is None:
        roles = asdict(EXAMPLES["lalonde_psid"].roles)
        fit = ahb.match(ahb.load_example("lalonde_psid"), **roles).fit
    # A process that is being killed may still write to the folder.
    scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    with scratch as folder, serve(folder) as served:
        workspace = Workspace(Path(folder))
        token, units = share(workspace.add_fit("Class", fit)), list(unit_names(fit)[fit.focal])
        crowd = [Viewer(served.address, token, units, seed) for seed in range(viewers)]
        job = _start_long_match(workspace)
        try:
            with ThreadPoolExecutor(viewers) as pool:
                list(pool.map(partial(Viewer.browse, until=time.monotonic() + seconds), crowd))
            still_running = job.status().state == "running"
        finally:
            job.cancel()
    times = 1000 * np.concatenate([viewer.seconds for viewer in crowd])
    yield {
        "Viewers": viewers,
        "Requests": len(times),
        "Errors": sum(viewer.errors for viewer in crowd),
        "Median (ms)": round(np.median(times)),
        "95th percentile (ms)": round(np.percentile(times, 95)),
        "Slowest (ms)": round(times.max()),
        "A match ran throughout": "yes" if still_running else "no",
    }


def _start_long_match(workspace: Workspace) -> Job:
    table = large_table(200_000, 100_000)
    upload = workspace.add_file("large.parquet", io.BytesIO(table.to_parquet()))
    roles = Roles("t", "y", tuple(covariates_of(table)))
    job = workspace.add_run(upload, ReadOptions(), roles, Settings(estimand="ATE")).job()
    job.start()
    return job
