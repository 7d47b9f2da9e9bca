"""A request that is tried again finds its run, and does not start its finished job anew."""

from ahb.runs.request_key import request_key
from ahb.runs.run import Run
from ahb.runs.workspace import Workspace
from tests.runs.small import small_run


def test_only_another_request_does_the_work_again(tmp_path, monkeypatch):
    monkeypatch.setattr("ahb.runs.jobs.cpu_count", lambda: 0)  # jobs stay in the queue

    def ask():
        with request_key("one"):
            runs = [small_run(Workspace(tmp_path)) for _ in range(2)]
            runs[0].job().start()
        return runs

    first = ask()
    (job := first[0].job()).end("done")
    assert ask() == first
    assert len(Workspace(tmp_path).every(Run)) == 2
    assert job.status().state == "done"
    with request_key("two"):
        job.start()
    assert job.status().state == "running"
