"""What each page does. Every module here is loaded, so a new one needs no registering."""

import importlib
import pkgutil

from flask import Flask

from ahb.runs.workspace import Workspace
from ahb.server.gate import Gate
from ahb.server.media_types import set_media_types
from callbacks.compression import set_up_compression
from callbacks.visitor import set_up_cookies


def register(server: Flask, workspace: Workspace, gate: Gate) -> None:
    """Importing a module declares its callbacks. Its Flask blueprint, if any, is named `routes`."""
    server.extensions.update(workspace=workspace, gate=gate)
    server.config["TRUSTED_HOSTS"] = list(gate.hosts)
    set_media_types()
    set_up_compression(server)
    set_up_cookies(server, workspace.secret())
    for found in pkgutil.walk_packages(__path__, f"{__name__}."):
        module = importlib.import_module(found.name)
        if not found.ispkg and hasattr(module, "routes"):
            server.register_blueprint(module.routes)
