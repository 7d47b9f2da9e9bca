"""Long work in a fresh process, and the queue for it.

All the state is in files, so both outlive a reload or a restart.
"""

import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import psutil
from filelock import FileLock
from joblib import cpu_count

from ahb.runs.processes import Identity, kill_with_children, launch, living
from ahb.runs.records import read_record, write_record
from ahb.runs.refusals import ReadOnlyError

# Each is called as function(run, progress, **arguments), and saves its result in the run's folder.
JOB_KINDS = {
    "match": "ahb.runs.tasks:match",
    "placebo": "ahb.runs.tasks:run_placebo",
    "stability": "ahb.runs.tasks:run_stability",
    "comparison": "ahb.runs.tasks:run_comparison",
}
State = Literal["new", "running", "done", "failed", "cancelled"]
_DIED = (
    "The job stopped without finishing. The computer may have run out of memory or disk space, "
    "or been shut down."
)


@dataclass(frozen=True)
class Status:
    """A job is "running" from when it is asked for, although it may first wait for a core."""

    state: State
    stage: str = ""
    share: float = 0.0  # of the stage
    seconds: float = 0.0
    message: str = ""
    place: int = 0  # in the queue, from 1; 0 once it has a core


@dataclass(frozen=True)
class Job:
    run_folder: Path
    kind: str
    read_only: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w-]+", self.kind):  # a browser names it, and it names a folder
            raise KeyError(self.kind)

    @property
    def folder(self) -> Path:
        return self.run_folder / "jobs" / self.kind

    @property
    def arguments(self) -> dict[str, Any]:
        return read_record(self.folder / "arguments.json")

    @property
    def queue(self) -> "Queue":
        return Queue(self.run_folder.parents[1])

    @property
    def ticket(self) -> Path:
        return self.queue.folder / f"{self.run_folder.name}.{self.kind}.ticket"

    @property
    def process(self) -> psutil.Process | None:
        return living(self._identity)

    @property
    def waiting(self) -> bool:
        return self.ticket.exists() and not self._identity and not self._ending

    def start(self, **arguments: Any) -> None:
        """Join the queue afresh, unless it is running. The arguments must suit JSON."""
        if self.read_only:
            raise ReadOnlyError
        if self.kind not in JOB_KINDS:
            raise KeyError(self.kind)
        with self.queue.lock():
            if self.status().state == "running":
                return
            # One level at a time, so that a run that was just deleted does not come back.
            for folder in (self.folder.parent, self.folder):
                folder.mkdir(exist_ok=True)
            write_record(self.ticket, {"asked": time.time()})
            try:
                write_record(self.folder / "arguments.json", arguments)
            except BaseException:
                self.ticket.unlink()
                raise
            for name in ("progress.json", "process.json", "end.json"):
                (self.folder / name).unlink(missing_ok=True)
        self.queue.advance()

    def status(self) -> Status:
        # Read in the reverse of the order of writing: a process that has ended has said why.
        was_asked_for = (self.folder / "arguments.json").exists()
        queued, identity = self.ticket.exists(), self._identity
        alive = living(identity) is not None
        if ending := self._ending:
            return Status(**ending)
        if identity and alive:
            progress = read_record(self.folder / "progress.json")
            return Status("running", seconds=time.time() - identity.started, **progress)
        if queued and not identity:
            line = [job for job in self.queue.jobs() if job.waiting]
            return Status("running", place=line.index(self) + 1 if self in line else 0)
        return Status("failed", message=_DIED) if identity or was_asked_for else Status("new")

    def cancel(self) -> None:
        if self.read_only:
            raise ReadOnlyError
        with self.queue.lock():
            if self.status().state != "running":
                return
            with suppress(OSError):  # on a full disk it still stops, and shows as failed
                self.end("cancelled")
            if process := self.process:
                kill_with_children(process)
            self.ticket.unlink(missing_ok=True)

    def report(self, stage: str, share: float) -> None:
        write_record(self.folder / "progress.json", {"stage": stage, "share": float(share)})

    def end(self, state: State, message: str = "") -> None:
        write_record(self.folder / "end.json", {"state": state, "message": message})

    @property
    def _identity(self) -> Identity | None:
        stored = read_record(self.folder / "process.json")
        return Identity.model_validate(stored) if stored else None

    @property
    def _ending(self) -> dict[str, Any]:
        return read_record(self.folder / "end.json")


@dataclass(frozen=True)
class Queue:
    """A workspace's unfinished jobs, as one ticket file each. One job works per core."""

    root: Path

    @property
    def folder(self) -> Path:
        return self.root / "queue"

    def lock(self) -> FileLock:
        """Holds off other threads, and other servers on the same workspace."""
        return FileLock(self.folder / "queue.lock")

    def jobs(self) -> list[Job]:
        """In the order in which they were asked for."""
        tickets = sorted(
            (read_record(path).get("asked", 0), *path.stem.split("."))
            for path in self.folder.glob("*.*.ticket")
        )
        return [Job(self.root / "runs" / run_id, kind) for _, run_id, kind in tickets]

    def advance(self) -> None:
        """Drop the jobs that have ended, and give their cores to those that have waited longest."""
        with self.lock():
            free, line = cpu_count(), []
            for job in self.jobs():
                if job.waiting and job.folder.exists():
                    line.append(job)
                elif job.process:
                    free -= 1
                else:
                    job.ticket.unlink(missing_ok=True)
            for job in line[: max(free, 0)]:
                self._launch(job)

    def _launch(self, job: Job) -> None:
        try:
            process = launch([str(job.run_folder), job.kind], job.folder)
        except OSError as error:
            with suppress(OSError):
                job.end("failed", f"The job could not start: {error.strerror}.")
            job.ticket.unlink(missing_ok=True)
        else:
            threading.Thread(target=self._advance_after, args=[process], daemon=True).start()

    def _advance_after(self, process: psutil.Process) -> None:
        process.wait()
        with suppress(OSError):
            self.advance()
