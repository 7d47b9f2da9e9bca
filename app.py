"""Builds the dashboard and serves it: `python app.py [--port N] [--workspace DIR]`."""

import argparse
import logging
import webbrowser
from contextlib import suppress
from pathlib import Path

from dash import Dash
from waitress import create_server

from ahb.runs.workspace import Workspace, default_root
from callbacks import register
from callbacks.errors import report_error
from layouts.shell import INDEX, shell

HOST = "127.0.0.1"
DEFAULT_PORT = 8050
THREADS = 8


def create_app(workspace: Workspace) -> Dash:
    app = Dash(
        __name__,
        assets_folder=str(Path(__file__).with_name("assets")),
        index_string=INDEX,
        title="AHB",
        update_title="",
        suppress_callback_exceptions=True,  # pages come and go
        on_error=report_error,
    )
    app.layout = shell()
    register(app.server, workspace)
    return app


def main() -> None:
    parser = argparse.ArgumentParser(prog="ahb serve", description="Serve the AHB dashboard.")
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="0 picks a free port")
    parser.add_argument(
        "--workspace",
        type=Path,
        default=default_root(),
        metavar="DIR",
        help="where uploads and runs are kept (default: %(default)s)",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open the browser")
    options = parser.parse_args()
    if not 0 <= options.port <= 65535:
        parser.error("--port must be from 0 to 65535.")
    try:
        workspace = Workspace(options.workspace)
    except OSError as error:
        parser.exit(2, f'Cannot use "{options.workspace}" as the workspace: {error.strerror}.\n')
    flask_app = create_app(workspace).server
    try:
        server = create_server(flask_app, host=HOST, port=options.port, threads=THREADS)
    except OSError as error:
        parser.exit(2, f"Cannot serve on port {options.port}: {error.strerror}. Try --port.\n")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page load always queues
    address = f"http://{HOST}:{server.effective_port}/"
    print(f"AHB is at {address}\nUploads and runs are kept in {workspace.root}", flush=True)
    if not options.no_browser:
        with suppress(webbrowser.Error):
            webbrowser.open(address)
    server.run()


if __name__ == "__main__":
    main()
