"""Starting from a file, a saved run or an example."""

from dataclasses import asdict

from dash import ALL, Input, Output, callback, ctx
from flask import Blueprint, request

from ahb.errors import InputError
from ahb.runs.run import Run
from ahb.settings import Settings
from ahb.tables.examples import EXAMPLES
from ahb.tables.limits import check_file_size
from ahb.tables.reading import ReadOptions
from callbacks.access import add_own_example, add_own_file, add_own_run, import_own_run
from callbacks.browser import go_to
from layouts.addresses import run_address, setup_address
from layouts.start.page import example_id

routes = Blueprint("uploads", __name__)


@routes.post("/api/uploads")
def receive_file() -> tuple[dict[str, str], int]:
    """The body is the file itself. Its name is only ever shown, never used as a path."""
    whole_name = request.args.get("name", "").strip()
    name = whole_name[: Run.LONGEST_NAME] or "Untitled"
    try:
        check_file_size(name, request.content_length or 0)
        if whole_name.lower().endswith(".ahb"):
            address = run_address(import_own_run(name, request.stream))
        else:
            address = setup_address(add_own_file(name, request.stream))
    except InputError as refusal:
        return {"error": str(refusal)}, 422
    except OSError as error:
        return {"error": f'"{name}" could not be saved: {error.strerror}.'}, 507
    return {"address": address}, 201


@callback(
    Input(example_id(ALL), "n_clicks"),
    running=[(Output(example_id(ALL), "disabled"), True, False)],
    prevent_initial_call=True,
)
def run_example(clicks: list[int | None]) -> None:
    if not any(clicks):
        return
    name = ctx.triggered_id["name"]
    upload, roles = add_own_example(name), EXAMPLES[name].roles
    upload.save_draft("roles", asdict(roles))
    run = add_own_run(upload, ReadOptions(), roles, Settings())
    run.job().start()
    go_to(run_address(run))
