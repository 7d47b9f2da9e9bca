"""Long work in another process, and the queue for it.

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
from pydantic import BaseModel, FiniteFloat

from ahb.errors import InputError
from ahb.runs.endings import DAMAGED, DIED, SERVER_STOPPED, exit_message
from ahb.runs.locks import lock
from ahb.runs.processes import Identity, is_alive, is_own_child, kill_with_children, living
from ahb.runs.records import is_damaged, read_record, record_or_none, remove_record, write_record
from ahb.runs.refusals import ReadOnlyError
from ahb.runs.request_key import new_id
from ahb.runs.standby import Worker, standby

# Each is called as function(run, progress, **arguments), and saves its result in the run's folder.
_EXPENDABLE = {
    "export": "ahb.runs.downloads:write_export",
    "list": "ahb.runs.downloads:write_list",
    **dict.fromkeys(
        ("checks", "curves", "forest", "modifiers", "neighbours", "selection"),
        "ahb.runs.precomputed:precompute",
    ),
}
JOB_KINDS = _EXPENDABLE | {
    "match": "ahb.runs.tasks:match",
    "outcome": "ahb.runs.tasks:run_outcome",
    "placebo": "ahb.runs.tasks:run_placebo",
    "stability": "ahb.runs.tasks:run_stability",
    "comparison": "ahb.runs.tasks:run_comparison",
    "heterogeneity": "ahb.runs.tasks:run_heterogeneity",
    "people": "ahb.runs.scoring:score_people",
}
State = Literal["new", "running", "done", "failed", "cancelled"]
_CLOSED: set[Path] = set()  # workspaces in which this process starts no more jobs
_AWAITED: set["Job"] = set()  # they keep their cores until their workers can take the next


class _Progress(BaseModel):
    stage: str
    share: FiniteFloat


class _Ending(BaseModel):
    state: Literal["done", "failed", "cancelled"]
    message: str = ""


class _Ticket(BaseModel):
    asked: FiniteFloat


# What each try at a job writes, in this order.
_RECORDS: dict[str, type] = {
    "process.json": Identity,
    "progress.json": _Progress,
    "end.json": _Ending,
}


def is_kind(name: str) -> bool:
    """A browser names the kind, and the kind names a folder."""
    return bool(re.fullmatch(r"[\w-]+", name))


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
        if not is_kind(self.kind):
            raise KeyError(self.kind)

    @property
    def task(self) -> str:
        """Its name in `JOB_KINDS`."""
        return self.kind.partition("-")[0]

    @property
    def is_private(self) -> bool:
        """One browser's own, as in "people-<key>". No other may learn of it."""
        return self.task in ("people", "list")

    @property
    def is_expendable(self) -> bool:
        """A page starts it again whenever it lacks the result."""
        return self.task in _EXPENDABLE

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
        """None once the job has ended, although the process may go on to another."""
        return None if (self.folder / "end.json").exists() else living(self._identity)

    @property
    def waiting(self) -> bool:
        began = any((self.folder / name).exists() for name in ("process.json", "end.json"))
        return self.ticket.exists() and not began

    @property
    def damaged(self) -> bool:
        shapes = _RECORDS | {"arguments.json": dict}
        return any(is_damaged(self.folder / name, shape) for name, shape in shapes.items())

    def start(self, **arguments: Any) -> None:
        """Join the queue afresh, unless it is running. The arguments must suit JSON."""
        if self.read_only:
            raise ReadOnlyError
        if self.task not in JOB_KINDS:
            raise KeyError(self.kind)
        asking = {"id": new_id(f"{self.kind} job")}
        with self.queue.lock():
            state, asked = self.status().state, read_record(self.folder / "asked.json")
            if state == "running" or (state == "done" and asked == asking):
                return
            # One level at a time, so that a run that was just deleted does not come back.
            for folder in (self.folder.parent, self.folder):
                folder.mkdir(exist_ok=True)
            write_record(self.ticket, {"asked": time.time()})
            try:
                write_record(self.folder / "arguments.json", arguments)
                write_record(self.folder / "asked.json", asking)
            except BaseException:
                remove_record(self.ticket)
                raise
            for name in _RECORDS:
                remove_record(self.folder / name)
        self.queue.advance()

    def restart(self, **arguments: Any) -> None:
        """As `start`, in place of whatever it is working on."""
        self.cancel()
        self.start(**arguments)

    def status(self) -> Status:
        # Read in the reverse of the order of writing: a process that has ended has said why.
        was_asked_for = (self.folder / "arguments.json").exists()
        queued, identity = self.ticket.exists(), self._identity
        alive = self.process is not None
        if ending := self._ending:
            return Status(ending.state, message=ending.message)
        if identity and alive:
            progress = record_or_none(self.folder / "progress.json", _Progress)
            return Status("running", seconds=time.time() - identity.started, **dict(progress or {}))
        if self.damaged:
            return Status("failed", message=DAMAGED)
        if queued and not identity:
            line = [job for job in self.queue.jobs() if job.waiting]
            return Status("running", place=line.index(self) + 1 if self in line else 0)
        return Status("failed", message=DIED) if identity or was_asked_for else Status("new")

    def cancel(self) -> None:
        self.stop("cancelled")

    def stop(self, state: State, message: str = "") -> None:
        if self.read_only:
            raise ReadOnlyError
        with self.queue.lock():
            if self.status().state != "running":
                return
            process = self.process
            with suppress(OSError):  # on a full disk it still stops, and shows as failed
                self.end(state, message)
            if process:
                kill_with_children(process)
            remove_record(self.ticket)

    def report(self, stage: str, share: float) -> None:
        write_record(self.folder / "progress.json", {"stage": stage, "share": float(share)})

    def end(self, state: State, message: str = "") -> None:
        write_record(self.folder / "end.json", {"state": state, "message": message})

    def explain_exit(self, pid: int, code: int) -> None:
        """For a process that ended without saying why, unless another has taken its place."""
        with self.queue.lock():
            if (identity := self._identity) and identity.pid == pid and not self._ending:
                self.end("failed", exit_message(self.kind, code))

    @property
    def _identity(self) -> Identity | None:
        return record_or_none(self.folder / "process.json", Identity)

    @property
    def _ending(self) -> _Ending | None:
        return record_or_none(self.folder / "end.json", _Ending)


@dataclass(frozen=True)
class Queue:
    """A workspace's unfinished jobs, as one ticket file each. One job works per core."""

    root: Path

    @property
    def folder(self) -> Path:
        return self.root / "queue"

    def lock(self) -> FileLock:
        return lock(self.root, "queue")

    def jobs(self) -> list[Job]:
        """In the order in which they were asked for."""
        tickets = []
        for path in self.folder.glob("*.*.ticket"):
            run_id, _, kind = path.stem.partition(".")
            if is_kind(kind):
                ticket = record_or_none(path, _Ticket)
                tickets.append((ticket.asked if ticket else 0, run_id, kind))
        return [Job(self.root / "runs" / run_id, kind) for _, run_id, kind in sorted(tickets)]

    def advance(self) -> None:
        """Drop the jobs that have ended, and give their cores to those that have waited longest."""
        with self.lock():
            free, line = 0 if self.root in _CLOSED else cpu_count(), []
            for job in self.jobs():
                if job.waiting and job.folder.exists():
                    line.append(job)
                elif job.process or job in _AWAITED:
                    free -= 1
                else:
                    remove_record(job.ticket)
            for job in line[: max(free, 0)]:
                self._launch(job)

    def close(self) -> None:
        """On Ctrl+C. Jobs that wait keep their places, and another server's go on."""
        with self.lock():
            _CLOSED.add(self.root)
            standby.close()
            for job in self.jobs():
                if (process := job.process) and is_own_child(process):
                    job.stop("failed", SERVER_STOPPED)

    def _launch(self, job: Job) -> None:
        try:
            worker = launch(job)
        except OSError as error:
            with suppress(OSError):
                job.end("failed", f"The job could not start: {error.strerror or error}.")
            remove_record(job.ticket)
        else:
            _AWAITED.add(job)
            threading.Thread(target=self._advance_after, args=[job, worker], daemon=True).start()

    def _advance_after(self, job: Job, worker: Worker) -> None:
        if code := worker.wait():
            with suppress(OSError, InputError):  # the disk is full, or the run has been deleted
                job.explain_exit(worker.process.pid, code)
        # Under the lock, so that a cancel which is under way has ended the process by then.
        with suppress(OSError), self.lock():
            standby.put_back(worker if is_alive(worker.process) else None)
        _AWAITED.discard(job)
        with suppress(OSError):
            self.advance()


def launch(job: Job) -> Worker:
    worker = standby.take()
    try:
        worker.give(job.run_folder, job.kind, job.folder / "process.json")
    except OSError:
        standby.put_back(worker)
        raise
    return worker
