"""What a callback can do to the browser beyond its outputs: move on, redraw, run a script."""

import secrets
from typing import Any

from dash import ClientsideFunction, clientside_callback, set_props
from flask import current_app

from ahb.errors import InputError
from ahb.runs.refusals import disk_fault, lack_of_space
from ahb.wording.options import as_fields
from layouts.parts import notice


def go_to(address: str) -> None:
    set_props("url", {"href": address})


def redraw_page() -> None:
    set_props("reload", {"data": secrets.token_hex(4)})


def error_message(error: Exception) -> str:
    if isinstance(error, InputError):
        return as_fields(str(error))
    if no_room := lack_of_space(error):
        return no_room
    current_app.logger.error("A page could not be updated", exc_info=error)
    return disk_fault(error) or (
        f"Something went wrong ({type(error).__name__}), so this page may be out of date. "
        "Reload it. The terminal that runs AHB has the details."
    )


def report_error(error: Exception) -> None:
    set_props("app-error", {"children": notice("error", error_message(error))})


def in_browser(function: str, *wiring: Any, at_once: bool = False) -> None:
    """A callback in JavaScript, such as "explore.start", which assets/explore/explore.js has."""
    named = ClientsideFunction(*function.split("."))
    clientside_callback(named, *wiring, prevent_initial_call=not at_once)
