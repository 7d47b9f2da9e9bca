"""Which browser is asking. It is told by a signed cookie, which scripts cannot read."""

import hmac
import secrets
from datetime import timedelta

from flask import Flask, request, session
from flask.sessions import SecureCookieSessionInterface


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def set_up_cookies(server: Flask, secret: str) -> None:
    # Browsers do not keep cookies apart by port, so each workspace names its own.
    tag = hmac.new(secret.encode(), b"cookie name", "sha256").hexdigest()
    server.session_interface = _Cookies()
    server.config.update(
        SECRET_KEY=secret,
        SESSION_COOKIE_NAME=f"ahb-{tag[:12]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,  # a slow answer must not bring back an older cookie
        PERMANENT_SESSION_LIFETIME=timedelta(days=400),  # the most that browsers allow
    )


def visitor_id() -> str:
    if "visitor" not in session:
        session["visitor"] = secrets.token_hex(16)
        session.permanent = True
    return session["visitor"]


def is_author(author: str | None) -> bool:
    return author is not None and author == session.get("visitor")


def is_owner() -> bool:
    return session.get("owner") is True


def become_owner() -> None:
    visitor_id()
    session["owner"] = True
