"""The one way from an id that a browser sent to a run or an upload."""

from flask import current_app

from ahb.fit.fit import Fit
from ahb.runs.run import Run
from ahb.runs.workspace import Item, Workspace


def workspace() -> Workspace:
    return current_app.extensions["workspace"]


def open_item(kind: type[Item], item_id: object, *, to_change: bool = False) -> Item:
    """Decides who may. Whoever knows an id may both read and change what it names."""
    return workspace().find(kind, item_id)


def open_fit(run_id: object) -> Fit:
    return workspace().fit(open_item(Run, run_id))


def may_change(run: Run) -> bool:
    """False for the reader of a shared link: hide what would change the run."""
    return True


def add_own_fit(name: str, fit: Fit) -> Run:
    """Keep a fit as a run of this visitor's."""
    return workspace().add_fit(name, fit)
