"""A real Dask scheduler and two worker processes, on loopback."""

import os
import signal
import socket
from importlib.util import find_spec

import pandas as pd
import pytest

import ahb
from ahb.fit.pipeline import run_match
from ahb.roles import Roles
from ahb.settings import Settings
from tests.invariants import check_invariants
from tests.needs import need

TABLE = ahb.simulate("linear", 1500)
ROLES = Roles("t", "y", ("x1", "x2", "x3", "x4"))


def run(progress=lambda *_: None, **settings):
    predictions = (TABLE.true_y0, TABLE.true_y0 + TABLE.true_effect)
    chosen = Settings(solver="exact", max_nodes=100, **settings)
    result = ahb.Result(run_match(TABLE, ROLES, chosen, predictions=predictions, progress=progress))
    check_invariants(result)
    return result


@pytest.fixture(scope="module")
def client():
    need(find_spec("distributed"), 'Dask is not installed (pip install ".[dask]")')
    from distributed import Client, LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def local():
    return run()


def assert_identical(result, local):
    assert result.effect == local.effect
    pd.testing.assert_frame_equal(result.units, local.units, check_exact=True)


def test_a_cluster_gives_the_same_result_and_gets_the_data_once(client, local):
    held = []

    def look(stage, share):
        if stage == "Proving boxes optimal":
            held.append(client.run(lambda dask_worker: list(map(str, dask_worker.data))))

    assert_identical(run(look, scheduler=client.scheduler.address), local)
    copies = {
        (worker, key)
        for seen in held
        for worker in seen
        for key in seen[worker]
        if "Scattered" in key
    }
    assert len(copies) == 2 and len({key for _, key in copies}) == 1
    tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert min(tasks.values()) > 5


def test_a_worker_killed_mid_run_changes_nothing(client, local):
    victims = list(client.run(os.getpid).values())[:1]

    def kill(stage, share):
        if stage == "Finding boxes" and 0 < share < 0.5 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    assert_identical(run(kill, scheduler=client.scheduler.address), local)
    assert not victims


def test_an_address_with_no_scheduler_is_refused(client, monkeypatch):
    monkeypatch.setattr("ahb.boxes.workers._CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(ahb.InputError, match="No Dask scheduler answers"):
            run(scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
