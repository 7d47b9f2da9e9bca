"""The process that a server keeps ready for its jobs."""

import psutil
import pytest

from ahb.runs.processes import is_alive
from ahb.runs.records import read_record
from ahb.runs.workspace import Workspace
from ahb.storage.file import load_file
from tests.browser.serving import serve
from tests.runs.small import small_run, wait_for

pytestmark = pytest.mark.slow


def test_one_process_does_job_after_job_until_a_cancel_and_ends_with_the_server(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("ahb.runs.jobs.cpu_count", lambda: 0)  # only the server may start them
    workspace = Workspace(tmp_path)
    covariates = ("x1",), ("lacking",), ("x1",), ("x1",)
    first, refused, again, cancelled = (small_run(workspace, each) for each in covariates)
    jobs = first.job(), refused.job(), again.job()
    with serve(tmp_path, LOKY_MAX_CPU_COUNT="1") as served:
        server = psutil.Process(served.process.pid)
        wait_for(server.children)
        [ready] = server.children()
        for job in jobs:
            job.start()
        wait_for(lambda: again.job().status().state != "running")
        assert [job.status().state for job in jobs] == ["done", "failed", "done"]
        assert {read_record(job.folder / "process.json")["pid"] for job in jobs} == {ready.pid}
        assert load_file(first.fit_path)[0].effect == load_file(again.fit_path)[0].effect

        workspace.delete_run(first)  # its job has ended, so the process is no longer its own
        assert ready.is_running()
        wait_for(lambda: not workspace.queue.jobs())
        with served.jobs_held():
            cancelled.job().start()
            wait_for(lambda: cancelled.job().process == ready)
            cancelled.job().cancel()
        wait_for(lambda: set(server.children()) - {ready})
        [successor] = server.children()
        served.process.kill()
        wait_for(lambda: not is_alive(successor))
