"""A pin is kept, or refused with a message."""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import ahb
from ahb.runs.workspace import Workspace
from ahb.storage.annotations import MOST_PINS
from tests.browser.serving import serve
from tests.runs.pages import owner_of, pin
from tests.studies import mixed_table, quick_match


@pytest.fixture(scope="module")
def fit():
    return quick_match(mixed_table(120), ["age", "score"]).fit


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("pinning"))


@pytest.fixture(scope="module")
def served(workspace):
    with serve(workspace.root) as running:
        yield running


@pytest.mark.slow
def test_two_servers_on_one_workspace_lose_no_pin(workspace, served, fit):
    run = workspace.add_fit("A study", fit)

    def pin_all(server, units):
        owner = owner_of(server)
        return [pin(owner, run, unit, note=f"On {unit}").status_code for unit in units]

    with serve(workspace.root) as second, ThreadPoolExecutor(6) as pool:
        answers = pool.map(pin_all, [served, second] * 3, [range(k, 42, 6) for k in range(6)])
        assert list(answers) == [[200] * 7] * 6
    assert ahb.Result(fit, run.annotations).pins == {unit: f"On {unit}" for unit in range(42)}


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="It limits another process.")
def test_a_full_disk_refuses_a_pin_with_a_message_and_keeps_the_others(workspace, served, fit):
    run, owner = workspace.add_fit("A study", fit), owner_of(served)
    assert pin(owner, run, 1).ok
    server = psutil.Process(served.process.pid)
    before = server.rlimit(psutil.RLIMIT_FSIZE)
    server.rlimit(psutil.RLIMIT_FSIZE, (0, before[1]))
    try:
        answers = [pin(owner, run, 2), pin(owner, run, 1, note="x"), pin(owner, run, 1, remove="")]
    finally:
        server.rlimit(psutil.RLIMIT_FSIZE, before)
    for answer in answers:
        assert answer.status_code == 507 and "no room" in answer.json()["error"]
    assert ahb.Result(fit, run.annotations).pins == {1: ""}


def test_pinning_during_a_delete_says_that_the_run_is_gone(workspace, served, fit):
    def pin_until_refused(run, owner):
        while (answer := pin(owner, run, 1)).ok:
            pass
        return answer

    owners = [owner_of(served) for _ in range(3)]
    for _ in range(8):
        run = workspace.add_fit("A study", fit)
        with ThreadPoolExecutor(3) as pool:
            answers = pool.map(pin_until_refused, [run] * 3, owners)
            run.pin(2)
            workspace.delete_run(run)
        for answer in answers:
            assert answer.status_code == 400 and "no such run" in answer.json()["error"]
        assert not run.folder.exists()


def test_a_unit_that_the_report_would_refuse_is_not_pinned(workspace, served):
    table = mixed_table(80).assign(site="a")
    table.loc[(alone := table.index[table["t"] == 1][0]), "site"] = "b"
    run = workspace.add_fit("A study", quick_match(table, ["age", "site"], exact_on=["site"]).fit)
    answer = pin(owner_of(served), run, alone)
    assert (answer.status_code, run.annotations.pins) == (400, [])
    assert "box" in answer.json()["error"]


def test_python_refuses_a_pin_too_many_and_the_report_takes_the_rest(fit, tmp_path):
    result = ahb.Result(fit)
    for unit in range(MOST_PINS):
        result.pin(unit, f"Note {unit}.")
    with pytest.raises(ahb.InputError, match=f"at most {MOST_PINS} pins"):
        result.pin(MOST_PINS)
    result.pin(MOST_PINS - 1)
    result.report(tmp_path / "report.html", units=True)
    assert f"Note {MOST_PINS - 1}." in (tmp_path / "report.html").read_text("utf-8")
