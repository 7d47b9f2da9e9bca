"""The server's side of a job's process. It keeps one ready, since starting takes seconds."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from ahb.runs.processes import Identity, is_alive, kill_with_children
from ahb.runs.records import write_record

# What the process says: that the solvers are compiled, and that it can take another job.
COMPILED, FREE = b"compiled\n", b"free\n"
_PACKAGE_PARENT = Path(__file__).parents[2]


class Worker:
    """A process that does one job at a time. Without a job, it ends when its input is closed."""

    def __init__(self) -> None:
        # From there, Python finds this same package even where it is not installed.
        self.process = psutil.Popen(
            [sys.executable, "-m", "ahb.runs.job_process"],
            cwd=_PACKAGE_PARENT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            # Ctrl+C then reaches only the server, which records why it stops its jobs.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._answered = threading.Semaphore(0)
        self._exit_code: int | None = None
        threading.Thread(target=self._listen, daemon=True).start()

    def give(self, run_folder: Path, kind: str, record: Path) -> None:
        """It is recorded first, so that no process works unless it can be found and stopped."""
        born = self.process.create_time()
        identity = Identity(pid=self.process.pid, born=born, started=time.time())
        write_record(record, identity.model_dump())
        self.process.stdin.write(json.dumps([os.fspath(run_folder), kind]).encode() + b"\n")

    def wait(self) -> int | None:
        """Until its job is over. Gives the exit status if the process has ended too."""
        self._answered.acquire()
        return self._exit_code

    def dismiss(self) -> None:
        with suppress(OSError):
            self.process.stdin.close()

    def _listen(self) -> None:
        with self.process.stdout as lines:
            for line in lines:
                if line.endswith(COMPILED):
                    solvers_compiled.set()
                elif line == FREE:
                    self._answered.release()
        self._exit_code = int(self.process.wait() or 0)
        self.dismiss()
        self._answered.release()


class Standby:
    """Once `open`, it holds one idle worker. Otherwise each job has a process to itself."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: Worker | None = None
        self._is_open = False

    def open(self) -> None:
        self._is_open = True
        self.put_back(None)

    def take(self) -> Worker:
        with self._lock:
            idle, self._idle = self._idle, None
        return idle if idle and is_alive(idle.process) else Worker()

    def put_back(self, worker: Worker | None) -> None:
        """None stands for one that has ended, whose place a new one takes."""
        with self._lock:
            if self._is_open and not (self._idle and is_alive(self._idle.process)):
                with suppress(OSError):  # the next job tries again, and says why it cannot start
                    self._idle = worker or Worker()
            elif worker:
                worker.dismiss()

    def close(self) -> None:
        with self._lock:
            self._is_open = False
            if self._idle:
                kill_with_children(self._idle.process)


standby = Standby()
solvers_compiled = threading.Event()
