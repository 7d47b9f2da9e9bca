"""The types under which the dashboard's own files are sent."""

import mimetypes

_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".json": "application/json",
    ".map": "application/json",
}


def set_media_types() -> None:
    """Python takes them from the system, and browsers refuse a script that it calls plain text."""
    for ending, media_type in _TYPES.items():
        mimetypes.add_type(media_type, ending)
