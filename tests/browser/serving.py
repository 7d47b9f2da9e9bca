"""A real server for a test, started as a user would."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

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
