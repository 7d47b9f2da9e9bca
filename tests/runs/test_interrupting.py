"""A job that is stopped says what stopped it."""

import os
import signal
import subprocess
import sys

import pytest

from ahb.runs.workspace import Workspace
from tests.browser.serving import APP
from tests.runs.small import small_run, wait_for

pytestmark = pytest.mark.skipif(os.name != "posix", reason="These are POSIX signals.")
# As in a terminal. A shell starts background commands, perhaps these tests, with Ctrl+C ignored.
IN_A_TERMINAL = {
    "start_new_session": True,
    "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
}


@pytest.mark.slow
def test_ctrl_c_stops_the_job_at_work_says_so_and_keeps_the_queue(tmp_path, monkeypatch):
    monkeypatch.setattr("ahb.runs.jobs.cpu_count", lambda: 0)  # only the server may start them
    workspace = Workspace(tmp_path)
    first, second = small_run(workspace).job(), small_run(workspace).job()
    first.start()
    second.start()
    command = [sys.executable, APP, "--port", "0", "--workspace", tmp_path, "--no-browser"]
    environment = os.environ | {"LOKY_MAX_CPU_COUNT": "1"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, **IN_A_TERMINAL) as app:
        try:
            wait_for(lambda: first.process)
            os.killpg(app.pid, signal.SIGINT)
            assert (app.communicate(timeout=30)[1], app.returncode) == (b"", 0)
        finally:
            app.kill()
    assert (first.status().state, first.process) == ("failed", None)
    assert first.status().message == "The job was interrupted, because AHB was stopped with Ctrl+C."
    assert (second.status().state, second.status().place) == ("running", 1)


@pytest.mark.parametrize(
    ("name", "is_at_work", "says"),
    [
        ("SIGINT", True, "interrupted by Ctrl+C"),
        ("SIGTERM", True, "interrupted by another program"),
        ("SIGTERM", False, "interrupted by another program"),
        ("SIGUSR1", False, "jobs/match/log.txt"),
    ],
)
@pytest.mark.slow
def test_a_signal_to_a_job_is_not_blamed_on_memory(tmp_path, name, is_at_work, says):
    (job := small_run(Workspace(tmp_path)).job()).start()
    process = job.process
    if is_at_work:
        wait_for(lambda: job.status().stage)
    process.send_signal(getattr(signal, name))
    wait_for((job.folder / "end.json").exists, 30)
    assert says in job.status().message and "memory" not in job.status().message
