"""The quickest real run, and waiting for what it does."""

import io
import time

import ahb
from ahb.roles import Roles
from ahb.settings import Settings
from ahb.tables.reading import ReadOptions


def small_run(workspace, covariates=("x1",), upload=None):
    data = io.BytesIO(ahb.simulate("linear", 80).to_csv(index=False).encode())
    upload = upload or workspace.add_file("small.csv", data)
    settings = Settings(solver="fast", relative_gamma=1, n_jobs=1)
    return workspace.add_run(upload, ReadOptions(), Roles("t", "y", covariates), settings)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
