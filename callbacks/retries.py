"""The server's side of assets/connection/: a request sent twice is done once, and in its order."""

import hmac
import re
from contextlib import ExitStack

from flask import Blueprint, Response, current_app, g, request, session

from ahb.runs.request_key import request_key
from ahb.server.ledger import Ledger, Reply

routes = Blueprint("retries", __name__)
routes.record_once(lambda state: state.app.extensions.update(ledger=Ledger()))


@routes.get("/api/requests/<key>")
def progress(key: str) -> dict[str, bool]:
    """Tells a page that the server is there, and a slow reply from a lost one."""
    return {"working": _ledger().is_working(_own(key))}


# Modules are registered by name, so a request has passed `guard` by now.
@routes.before_app_request
def begin() -> Response | None:
    if not (sent := request.headers.get("Idempotency-Key")):
        return None
    key, ledger = _own(sent), _ledger()
    if reply := ledger.begin(key):
        return Response(reply.body, reply.status, content_type=reply.content_type)
    g.ending = ExitStack()
    g.ending.callback(lambda: ledger.end(key, g.get("reply")))
    g.ending.enter_context(request_key(key))
    place = re.fullmatch(r"(\w+) ([0-9]{1,15})", request.headers.get("X-Lane", ""))
    if place and ledger.is_overtaken(_own(place[1]), int(place[2])):
        return Response(status=204)
    return None


@routes.after_app_request
def keep_reply(response: Response) -> Response:
    if "ending" in g and request.method == "POST" and response.is_sequence:
        g.reply = Reply(response.get_data(), response.status_code, response.content_type)
    return response


@routes.teardown_app_request
def end(_error: BaseException | None) -> None:
    if "ending" in g:
        g.ending.close()


def is_retry() -> bool:
    """An earlier try may have done the work, on a server that has since been restarted."""
    return "X-Retry" in request.headers


def _ledger() -> Ledger:
    return current_app.extensions["ledger"]


def _own(key: str) -> str:
    """Signed, so that no browser can reach another's reply, or choose the id of a run."""
    message = f"request {session.get('visitor')} {key}".encode()
    return hmac.new(current_app.config["SECRET_KEY"].encode(), message, "sha256").hexdigest()
