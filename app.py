"""Builds the dashboard and serves it: `python app.py [--port N] [--workspace DIR]`."""

import argparse
import atexit
import logging
import os
import signal
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits
from waitress import create_server

from ahb.errors import InputError
from ahb.imports import imported
from ahb.runs.standby import standby
from ahb.server.gate import Gate
from ahb.server.options import local_address, make_gate, serve_parser, trusted_proxy
from ahb.server.sockets import bound_sockets

# These take seconds, so they are imported once the jobs' process is getting ready beside this one.
if TYPE_CHECKING:
    from dash import Dash
    from flask import Flask

    from ahb.runs.workspace import Workspace

THREADS = 8
CONNECTIONS = 400  # a browser keeps six open, and waitress's own limit is 100


def create_app(workspace: "Workspace", gate: Gate | None = None) -> "Dash":
    shell = imported("layouts.shell:shell")  # and with it nearly all the rest
    from dash import Dash

    from callbacks import register
    from callbacks.browser import report_error
    from layouts.shell import INDEX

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
    register(app.server, workspace, gate or Gate())
    return app


def listen(flask_app: "Flask", options: argparse.Namespace) -> Any:
    forwarding: dict[str, Any] = {}
    if proxy := trusted_proxy(options):
        headers = {"x-forwarded-for", "x-forwarded-proto"}
        forwarding = {"trusted_proxy": proxy, "trusted_proxy_headers": headers}
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page load always queues
    return create_server(
        flask_app,
        sockets=bound_sockets(options.host, options.port),
        threads=THREADS,
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        **forwarding,
    )


def use_one_blas_thread() -> None:
    """Requests and jobs share the cores, where BLAS's threads can wait seconds for each other."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the jobs, and for libraries that load later
    threadpool_limits(1, "blas")


def main() -> None:
    parser = serve_parser()
    options = parser.parse_args()
    try:
        gate = make_gate(options)
        use_one_blas_thread()
        standby.open()
        atexit.register(standby.close)
        workspace = imported("ahb.runs.workspace:Workspace")(options.workspace)
        flask_app = create_app(workspace, gate).server
    except InputError as refusal:
        parser.exit(2, f"{refusal}\n")
    except OSError as error:
        problem = f'Cannot use "{options.workspace}" as the workspace: {error.strerror}'
        parser.exit(2, f"{problem}. Name a folder that you can write to with --workspace.\n")
    try:
        server = listen(flask_app, options)
    except (OSError, ValueError) as error:
        place, why = f"{options.host}, port {options.port}", getattr(error, "strerror", error)
        parser.exit(2, f"Cannot serve on {place}: {why}. Try another --port or --host.\n")
    # A name with several addresses gets a server for each.
    port = getattr(server, "effective_port", None) or server.effective_listen[0][1]
    address = local_address(options.host, port)
    print(f"AHB is at {address}/")
    print(
        f"Owner link, which shows every run: {gate.public_url or address}/owner#{gate.owner_token}"
    )
    if gate.passcode:
        print(f"Visitors{f' to {gate.public_url}' * bool(gate.public_url)} need the passcode.")
    print(f"Uploads and runs are kept in {workspace.root}", flush=True)
    with suppress(KeyboardInterrupt):
        imported("callbacks.warm_up:start_warm_up")()
        imported("ahb.runs.upkeep:start_upkeep")(workspace)
        if not options.no_browser:
            with suppress(webbrowser.Error):
                webbrowser.open(f"{address}/owner#{gate.single_use_token()}")
        server.run()  # until Ctrl+C
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a second one must not leave a job behind
    workspace.queue.close()


if __name__ == "__main__":
    main()
