"""A tiny match, which loads the libraries and kernels that a real one would wait for."""

import tempfile
from pathlib import Path

from ahb.fit.fit import Fit
from ahb.fit.pipeline import run_match
from ahb.progress import Progress, silent
from ahb.roles import Roles
from ahb.settings import Settings
from ahb.simulation import simulate
from ahb.storage.annotations import Annotations
from ahb.storage.file import load_file, save_file


def rehearse(progress: Progress = silent) -> Fit:
    """Gives the fit as the server would get it, from a file."""
    roles = Roles("t", "y", ("x1", "x2"))
    fit = run_match(simulate(n=100), roles, Settings(n_jobs=1), progress=progress)
    with tempfile.TemporaryDirectory() as folder:
        save_file(path := Path(folder, "rehearsal.ahb"), fit, Annotations())
        return load_file(path)[0]
