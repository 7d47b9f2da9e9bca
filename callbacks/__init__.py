"""What each page does. Every module here is loaded, so a new one needs no registering."""

import importlib
import pkgutil

from flask import Flask

from ahb.runs.gate import Gate
from ahb.runs.workspace import Workspace
from callbacks.visitor import set_up_cookies


def register(server: Flask, workspace: Workspace, gate: Gate) -> None:
    """Importing a module declares its callbacks. Its Flask blueprint, if any, is named `routes`."""
    server.extensions.update(workspace=workspace, gate=gate)
    server.config["TRUSTED_HOSTS"] = list(gate.hosts)
    set_up_cookies(server, workspace.secret())
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{found.name}")
        if hasattr(module, "routes"):
            server.register_blueprint(module.routes)
