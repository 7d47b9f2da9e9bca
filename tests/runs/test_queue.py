import pytest

from ahb.runs import jobs
from ahb.runs.workspace import Workspace
from tests.runs.small import small_run, wait_for


def test_jobs_of_any_kind_wait_their_turn_and_move_up(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "cpu_count", lambda: 1)
    workspace = Workspace(tmp_path)
    one, two = small_run(workspace), small_run(workspace)
    line = [two.job(), one.job("stability"), one.job(), two.job("comparison")]
    try:
        for job in line:
            job.start()
        assert [(job.status().place, bool(job.process)) for job in line] == [
            (0, True),
            (1, False),
            (2, False),
            (3, False),
        ]
        line[1].cancel()
        line[0].process.kill()
        wait_for(lambda: line[2].process)
        assert [job.status().state for job in line] == ["failed", "cancelled", "running", "running"]
        assert line[3].status().place == 1
    finally:
        for job in reversed(line):
            job.cancel()


def test_a_job_whose_process_cannot_be_recorded_shows_as_failed(tmp_path, monkeypatch):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(jobs, "launch", full)
    monkeypatch.setattr(jobs.Job, "end", full)
    job = small_run(workspace := Workspace(tmp_path)).job()
    job.start()
    assert (job.status().state, workspace.queue.jobs()) == ("failed", [])


def test_a_kind_cannot_name_another_folder(tmp_path):
    with pytest.raises(KeyError):
        small_run(Workspace(tmp_path)).job("../../other/jobs/match")
