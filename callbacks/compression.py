"""Sending less: replies are compressed, and a browser keeps the scripts and styles."""

import threading

from cachetools import LRUCache
from flask import Flask, Response, request
from flask_compress import Compress

_LIBRARIES = "/_dash-component-suites/"
_YEAR_SECONDS = 365 * 24 * 3600


class _Compressed:
    """The libraries' scripts, by address. Plotly alone takes a fifth of a second to compress."""

    def __init__(self) -> None:
        self._kept: LRUCache[str, bytes] = LRUCache(64)
        self._lock = threading.Lock()

    def get(self, key: str) -> bytes | None:
        with self._lock:
            return self._kept.get(key)

    def set(self, key: str, value: bytes) -> None:
        with self._lock:
            self._kept[key] = value


def set_up_compression(server: Flask) -> None:
    """Call it first: Flask runs these hooks in reverse, and the others need the plain body.

    A compressed length can betray a secret to a site that makes the browser send its guesses. But
    only a POST or an address with a run's id gets data, and another site can send neither.
    """
    server.config.update(COMPRESS_REGISTER=False, COMPRESS_ALGORITHM=["br", "gzip"])
    each_time, once = Compress(server), Compress(server)
    once.cache, once.cache_key = _Compressed(), lambda asked: asked.path

    @server.after_request
    def compress(response: Response) -> Response:
        # A download keeps its length, from which the browser shows its progress.
        if response.status_code != 200 or _is_download(response):
            return response
        if request.endpoint == "_dash_assets.static":
            response.make_sequence()  # a stream would get neither gzip nor a 304
            if "m" in request.args:  # Dash puts the file's time there
                response.headers["Cache-Control"] = f"max-age={_YEAR_SECONDS}"
        return (once if request.path.startswith(_LIBRARIES) else each_time).after_request(response)


def _is_download(response: Response) -> bool:
    return response.headers.get("Content-Disposition", "").startswith("attachment")
