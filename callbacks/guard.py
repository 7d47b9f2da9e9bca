"""What every request passes first: the host, the origin and the passcode."""

import re

from flask import Blueprint, Response, abort, current_app, redirect, request, session
from flask.typing import ResponseReturnValue

from ahb.server.gate import Gate
from callbacks.visitor import become_owner, is_owner, visitor_id
from layouts.entrance import owner_page, passcode_page

routes = Blueprint("guard", __name__)
_ENTRANCES = ("guard.ask_for_owner_token", "guard.take_owner_token", "guard.take_passcode")
_PROGRAM_FILES = ("/assets/", "/_dash-component-suites/")
_MOST_FORM_BYTES = 20_000


def gate() -> Gate:
    return current_app.extensions["gate"]


@routes.before_app_request
def check_request() -> ResponseReturnValue | None:
    own_origin = f"{request.scheme}://{request.host}"  # reading `host` refuses an untrusted one
    reads = request.method in ("GET", "HEAD", "OPTIONS")
    if not reads and (
        request.headers.get("Origin", own_origin) != own_origin
        or request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")
    ):
        abort(403, "Requests from other sites are refused.")
    if request.endpoint in _ENTRANCES:
        request.max_content_length = _MOST_FORM_BYTES
        return None
    if request.endpoint == "_dash_assets.static":  # the entrance needs its style sheets
        return None
    if gate().passcode and not is_owner() and session.get("admitted") != _stamp():
        if not reads:
            return {"error": "Reload the page, and enter the passcode."}, 401
        return passcode_page(request.full_path.removesuffix("?")), 401
    if reads and "text/html" in request.headers.get("Accept", ""):
        visitor_id()  # now, so that the page's requests do not each make one
    return None


@routes.post("/passcode")
def take_passcode() -> ResponseReturnValue:
    onward = request.form.get("next", "")
    onward = onward if re.fullmatch(r"/(?![/\\])[!-~]*", onward) else "/"  # never another site
    verdict = gate().try_passcode(request.form.get("passcode", ""), request.remote_addr or "")
    if verdict == "wait":
        return passcode_page(onward, "Too many wrong tries. Wait a minute, then try again."), 429
    if verdict == "wrong":
        return passcode_page(onward, "That is not the passcode."), 401
    visitor_id()
    session["admitted"] = _stamp()
    return redirect(onward, 303)


@routes.get("/owner")
def ask_for_owner_token() -> str:
    return owner_page()


@routes.post("/owner")
def take_owner_token() -> ResponseReturnValue:
    if not gate().is_owner_token(request.form.get("token", "")):
        problem = "This owner link is incomplete or out of date. Use the one that AHB printed last."
        return owner_page(problem), 403
    become_owner()
    return redirect("/", 303)


@routes.after_app_request
def add_protective_headers(response: Response) -> Response:
    response.headers["X-Frame-Options"] = "DENY"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"  # addresses hold share tokens
    if not request.path.startswith(_PROGRAM_FILES):
        response.headers["Cache-Control"] = "no-store"
    return response


def _stamp() -> str:
    return gate().stamp(current_app.config["SECRET_KEY"])
