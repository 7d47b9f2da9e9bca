"""A request that is tried again, even on a restarted server, finds what its first try made."""

import hashlib
import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_CURRENT: ContextVar[tuple[str, Counter[str]] | None] = ContextVar("request", default=None)


@contextmanager
def request_key(key: str) -> Iterator[None]:
    """`key` is unguessable, and the same for each try."""
    token = _CURRENT.set((key, Counter()))
    try:
        yield
    finally:
        _CURRENT.reset(token)


def new_id(kind: str) -> str:
    """Each try at a request gets the same ids, in order. Outside a request they are random."""
    if (current := _CURRENT.get()) is None:
        return secrets.token_hex(16)
    key, given = current
    given[kind] += 1
    return hashlib.sha256(f"{key} {kind} {given[kind]}".encode()).hexdigest()[:32]
