"""How a callback moves the browser on."""

import secrets

from dash import set_props


def go_to(address: str) -> None:
    set_props("url", {"href": address})


def redraw_page() -> None:
    set_props("reload", {"data": secrets.token_hex(4)})
