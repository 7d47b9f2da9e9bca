"""A real server for a test, started as a user would."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from ahb.runs.workspace import Workspace

APP = Path(__file__).parents[2] / "app.py"


@dataclass
class Served:
    address: str  # without the last slash
    owner_link: str
    process: subprocess.Popen

    @property
    def owner_token(self):
        return self.owner_link.partition("#")[2]

    @contextmanager
    def jobs_held(self):
        """Pauses the process that stands ready, in which a small job is over at once."""
        with ExitStack() as held:
            held.enter_context(suppress(psutil.NoSuchProcess))  # a cancel has ended it
            for process in psutil.Process(self.process.pid).children():
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
                    held.callback(process.resume)
            yield


@contextmanager
def serve(root, *flags, **environment):
    command = [sys.executable, APP, "--port", "0", "--workspace", root, "--no-browser", *flags]
    options = {"stdout": subprocess.PIPE, "text": True, "env": os.environ | environment}
    with subprocess.Popen(command, **options) as app:
        try:
            address, owner_link = (app.stdout.readline().split()[-1] for _ in range(2))
            yield Served(address.removesuffix("/"), owner_link, app)
        finally:
            with suppress(psutil.NoSuchProcess):
                jobs = psutil.Process(app.pid).children(recursive=True)
                app.kill()  # first, or it would start the jobs that wait
                for job in jobs:
                    with suppress(psutil.NoSuchProcess):
                        job.kill()


class Restartable:
    """A server that comes back on its port. Its jobs are left to their fate until the end."""

    def __init__(self, root, *flags, **environment):
        self.workspace, self._flags, self._environment = Workspace(root), flags, environment
        self.port, self._running = 0, ExitStack()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._running.close()
        for job in self.workspace.queue.jobs():
            job.cancel()

    def start(self, **changes):
        flags, environment = ("--port", str(self.port), *self._flags), self._environment | changes
        self.served = self._running.enter_context(serve(self.workspace.root, *flags, **environment))
        self.port = urlsplit(self.served.address).port

    def stop(self, how=signal.SIGKILL):
        self.served.process.send_signal(how)
        self.served.process.wait()
        self._running.close()
