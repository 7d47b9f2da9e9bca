"""Taking a port, and sharing it with no other server."""

import errno
import socket
from contextlib import ExitStack
from typing import Any

_ANSWER_SECONDS = 0.2
_OWN_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def bound_sockets(host: str, port: int) -> list[socket.socket]:
    """One for each address of `host`.

    waitress would bind with SO_REUSEADDR, with which Windows lets a second server take a busy port.
    """
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    sockets = []
    with ExitStack() as on_failure:
        for family, address in dict.fromkeys((each[0], each[4]) for each in found):
            if port and _is_answered(family, address):
                raise OSError(errno.EADDRINUSE, "Address already in use")
            listener = on_failure.enter_context(socket.socket(family))
            # Elsewhere, SO_REUSEADDR only lets a restarted server have its port back at once.
            option = getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR)
            listener.setsockopt(socket.SOL_SOCKET, option, 1)
            if family == socket.AF_INET6:
                listener.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
            listener.bind(address)
            sockets.append(listener)
        on_failure.pop_all()
    return sockets


def own_address(host: str) -> str:
    """At which this computer reaches a server that listens on `host`."""
    return _OWN_ADDRESS.get(host, host)


def _is_answered(family: int, address: tuple[Any, ...]) -> bool:
    """Windows and macOS let one server bind 0.0.0.0 and another 127.0.0.1, on the same port."""
    with socket.socket(family) as caller:
        # Binding first refuses an address that is not this computer's, so no other is called.
        caller.bind((own_address(address[0]), 0, *address[2:]))
        caller.settimeout(_ANSWER_SECONDS)
        return caller.connect_ex((own_address(address[0]), *address[1:])) == 0
