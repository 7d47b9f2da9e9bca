"""What each page does. Every module here is loaded, so a new one needs no registering."""

import importlib
import pkgutil

from flask import Flask

from ahb.runs.workspace import Workspace


def register(server: Flask, workspace: Workspace) -> None:
    """Importing a module declares its callbacks. Its Flask blueprint, if any, is named `routes`."""
    server.extensions["workspace"] = workspace
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{found.name}")
        if hasattr(module, "routes"):
            server.register_blueprint(module.routes)
