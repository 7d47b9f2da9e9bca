"""Keeps other web sites from using the dashboard through the user's own browser."""

from flask import Blueprint, Response, abort, request

routes = Blueprint("guard", __name__)
routes.record_once(lambda state: state.app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"]))


@routes.before_app_request
def refuse_foreign_requests() -> None:
    own_origin = f"{request.scheme}://{request.host}"  # reading `host` refuses an untrusted one
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    origin = request.headers.get("Origin", own_origin)
    if origin != own_origin or request.headers.get("Sec-Fetch-Site", "none") not in (
        "same-origin",
        "none",
    ):
        abort(403, "Requests from other sites are refused.")


@routes.after_app_request
def add_protective_headers(response: Response) -> Response:
    response.headers["X-Frame-Options"] = "DENY"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"  # addresses hold run ids
    return response
