"""Long work in a fresh process. All its state is in files, so it outlives a reload or restart."""

import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import psutil

from ahb.runs.records import read_record, write_record

# Each is called as function(run, progress, **arguments), and saves its result in the run's folder.
JOB_KINDS = {
    "match": "ahb.runs.match_job:match",
    "placebo": "ahb.runs.check_jobs:run_placebo",
    "stability": "ahb.runs.check_jobs:run_stability",
    "comparison": "ahb.runs.check_jobs:run_comparison",
}
State = Literal["new", "running", "done", "failed", "cancelled"]
_DIED = (
    "The job stopped without finishing. The computer may have run out of memory, or been shut down."
)
_PACKAGE_PARENT = Path(__file__).parents[2]
_STARTING = threading.Lock()


@dataclass(frozen=True)
class Status:
    state: State
    stage: str = ""
    share: float = 0.0  # of the stage
    seconds: float = 0.0
    message: str = ""


@dataclass(frozen=True)
class Job:
    run_folder: Path
    kind: str

    @property
    def folder(self) -> Path:
        return self.run_folder / "jobs" / self.kind

    @property
    def arguments(self) -> dict[str, Any]:
        return read_record(self.folder / "arguments.json")

    def start(self, **arguments: Any) -> None:
        """Start afresh, unless it is running. The arguments must suit JSON."""
        if self.kind not in JOB_KINDS:
            raise KeyError(self.kind)
        with _STARTING:
            if self._process() is not None and self._status().state == "running":
                return
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir(parents=True)
            write_record(self.folder / "arguments.json", arguments)
            with (self.folder / "log.txt").open("wb") as log:
                # From there, Python finds this same package even where it is not installed.
                process = psutil.Popen(
                    [sys.executable, "-m", "ahb.runs.worker", str(self.run_folder), self.kind],
                    cwd=_PACKAGE_PARENT,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
            identity = {"pid": process.pid, "born": process.create_time(), "started": time.time()}
            write_record(self.folder / "process.json", identity)
        threading.Thread(target=process.wait, daemon=True).start()

    def status(self) -> Status:
        with _STARTING:
            return self._status()

    def cancel(self) -> None:
        process = self._process()
        if process is None or self.status().state != "running":
            return
        self.end("cancelled")
        with suppress(psutil.NoSuchProcess):
            for member in [process, *process.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()

    def report(self, stage: str, share: float) -> None:
        write_record(self.folder / "progress.json", {"stage": stage, "share": float(share)})

    def end(self, state: State, message: str = "") -> None:
        write_record(self.folder / "end.json", {"state": state, "message": message})

    def _status(self) -> Status:
        # Look at the process first: one that has ended has already written why.
        alive, identity = self._process() is not None, read_record(self.folder / "process.json")
        if end := read_record(self.folder / "end.json"):
            return Status(**end)
        if not identity:
            return Status("new")
        if not alive:
            return Status("failed", message=_DIED)
        progress = read_record(self.folder / "progress.json")
        return Status("running", seconds=time.time() - identity["started"], **progress)

    def _process(self) -> psutil.Process | None:
        """The job's own process: not a later one that was given the same number."""
        if identity := read_record(self.folder / "process.json"):
            with suppress(psutil.Error):
                process = psutil.Process(identity["pid"])
                same = abs(process.create_time() - identity["born"]) < 2
                if same and process.status() != psutil.STATUS_ZOMBIE:
                    return process
        return None
