"""The one way from an id that a browser sent to a run or an upload. It decides who may."""

from collections.abc import Callable
from typing import IO, Any

from dash import Input, Output, State, callback
from flask import current_app

from ahb.fit.fit import Fit
from ahb.roles import Roles
from ahb.runs.names import unused_name
from ahb.runs.people import PrivateList
from ahb.runs.refusals import NotFoundError, ReadOnlyError
from ahb.runs.run import Run
from ahb.runs.shares import find_shared
from ahb.runs.upload import Upload
from ahb.runs.workspace import Item, Workspace
from ahb.settings import Settings
from ahb.tables.reading import ReadOptions
from callbacks.browser import redraw_page
from callbacks.visitor import is_author, is_owner, visitor_id


def workspace() -> Workspace:
    return current_app.extensions["workspace"]


def open_item(kind: type[Item], item_id: object, *, to_change: bool = False) -> Item:
    """An item opens for its author and the owner. A share token opens a run to be read."""
    shared = find_shared(workspace().root, item_id)
    if isinstance(shared, kind):
        if to_change:
            raise ReadOnlyError
        return shared
    item = workspace().find(kind, item_id)
    if not _is_theirs(item):
        raise NotFoundError(kind.__name__.lower())
    return item


def open_subject(kind: type[Item], item_id: object, *, to_change: bool = False) -> Item:
    """The item that the page is about. Once it is gone, the page is drawn again to say so."""
    try:
        return open_item(kind, item_id, to_change=to_change)
    except NotFoundError:
        redraw_page()
        raise


def open_fit(run_id: object) -> Fit:
    return workspace().fit(open_item(Run, run_id))


def open_people(run_id: object) -> PrivateList:
    """This browser's own list. Not even the owner gets another's."""
    return PrivateList.of(open_item(Run, run_id, to_change=True), visitor_id())


def may_change(run: Run) -> bool:
    """False for the reader of a shared link: hide what would change the run."""
    return not run.shared and _is_theirs(run)


def own_runs() -> list[Run]:
    return [run for run in workspace().every(Run) if _is_theirs(run)]


def own_unused_uploads() -> list[Upload]:
    return [upload for upload in workspace().unused_uploads() if _is_theirs(upload)]


def add_own_file(name: str, stream: IO[bytes]) -> Upload:
    return workspace().add_file(name, stream, visitor_id())


def add_own_example(name: str) -> Upload:
    return workspace().add_example(name, visitor_id())


def add_own_run(
    upload: Upload,
    reading: ReadOptions,
    roles: Roles,
    settings: Settings,
    name: object = None,
    *,
    timing_confirmed: bool = False,
) -> Run:
    """Without a name, it takes the upload's."""
    unused = unused_name(str(name or upload.name), _own_names())
    return workspace().add_run(
        upload, reading, roles, settings, visitor_id(), unused, timing_confirmed=timing_confirmed
    )


def add_own_fit(name: str, fit: Fit) -> Run:
    """Keep a fit as a run of this visitor's."""
    return workspace().add_fit(unused_name(name, _own_names()), fit, visitor_id())


def import_own_run(file_name: str, stream: IO[bytes]) -> Run:
    return workspace().import_run(file_name, stream, visitor_id(), _own_names())


def _is_theirs(item: Run | Upload) -> bool:
    return is_owner() or is_author(item.record.author)


def _own_names() -> set[str]:
    return {run.name for run in own_runs()}


def fills(holder_id: str, *inputs: Input, at_once: bool = False) -> Callable[..., Any]:
    """A callback `view(run, fit, *inputs)` for a part of a run's page, when its inputs change."""

    def register(view: Callable[..., Any]) -> Callable[..., Any]:
        wiring = Output(holder_id, "children"), *inputs, State("run-id", "data")

        @callback(*wiring, prevent_initial_call=not at_once)
        def fill(*values: Any) -> Any:
            run = open_item(Run, values[-1])
            return view(run, workspace().fit(run), *values[:-1])

        return view

    return register
