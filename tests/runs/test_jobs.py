import time

import psutil
import pytest

from ahb.roles import Roles
from ahb.runs import jobs
from ahb.runs.records import read_record, write_record
from ahb.runs.worker import work
from ahb.runs.workspace import Workspace
from ahb.settings import Settings
from ahb.tables.reading import ReadOptions


@pytest.fixture
def run(tmp_path):
    """Its job fails as soon as it has read the data."""
    workspace = Workspace(tmp_path)
    roles = Roles("treat", "re78", ("agee",))
    return workspace.add_run(workspace.add_example("lalonde_nsw"), ReadOptions(), roles, Settings())


def process_of(job):
    return psutil.Process(read_record(job.folder / "process.json")["pid"])


def ended(job):
    deadline = time.monotonic() + 60
    while job.status().state == "running" and time.monotonic() < deadline:
        time.sleep(0.05)
    return job.status()


def test_a_killed_job_shows_as_failed_and_can_run_again_to_its_refusal(run):
    job = run.job()
    assert job.status().state == "new"
    job.start()
    process_of(job).kill()
    assert ended(job).state == "failed"
    assert "stopped without finishing" in job.status().message
    job.start()
    assert ended(job).message == 'There is no column "agee". Did you mean "age"?'
    assert not run.finished


def test_a_running_job_is_not_started_twice_and_cancelling_ends_its_process(run):
    job = run.job()
    job.start()
    process = process_of(job)
    job.start()
    assert process_of(job) == process
    job.cancel()
    assert psutil.wait_procs([process], timeout=10)[1] == []
    assert job.status().state == "cancelled"


def test_a_later_process_with_the_same_number_is_not_taken_for_the_job(run):
    job, this = run.job(), psutil.Process()
    job.folder.mkdir(parents=True)
    identity = {"pid": this.pid, "born": this.create_time() - 60, "started": 0}
    write_record(job.folder / "process.json", identity)
    assert job.status().state == "failed"


def halve(run, progress, number):
    progress("Halving", 0.5)
    write_record(run.folder / "half.json", {"half": 1 / (2 / number)})


def test_another_kind_of_job_gets_its_arguments_and_its_fault_is_reported(run, monkeypatch):
    monkeypatch.setitem(jobs.JOB_KINDS, "halve", f"{__name__}:halve")
    job = run.job("halve")
    job.folder.mkdir(parents=True)
    write_record(job.folder / "arguments.json", {"number": 8})
    work(run, "halve")
    assert (job.status().state, read_record(run.folder / "half.json")) == ("done", {"half": 4})
    write_record(job.folder / "arguments.json", {"number": 0})
    with pytest.raises(ZeroDivisionError):
        work(run, "halve")
    assert "ZeroDivisionError" in job.status().message
    assert run.job().status().state == "new"
