"""The flags of `ahb serve`, and the gate that they call for."""

import argparse
import getpass
import ipaddress
import os
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from platformdirs import user_data_path

from ahb.errors import InputError
from ahb.server.gate import SHORTEST_PASSCODE, Gate
from ahb.server.sockets import own_address

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8050
_EVERY_INTERFACE = ("0.0.0.0", "::")


def serve_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ahb serve", description="Serve the AHB dashboard.", allow_abbrev=False
    )
    parser.add_argument("--port", type=_port, default=DEFAULT_PORT, help="0 picks a free port")
    parser.add_argument(
        "--workspace",
        type=Path,
        default=user_data_path("ahb", appauthor=False),
        metavar="DIR",
        help="where uploads and runs are kept (default: %(default)s)",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open the browser")
    team = parser.add_argument_group(
        "serving others",
        "--host and --public-url need a passcode: from --passcode-file, from the AHB_PASSCODE "
        "environment variable, or typed when asked.",
    )
    team.add_argument("--host", type=_host, default=LOOPBACK, help="the address to listen on")
    team.add_argument("--passcode-file", type=Path, metavar="FILE", help="holds the passcode")
    team.add_argument(
        "--public-url",
        type=_public_url,
        metavar="URL",
        help="the address that visitors use, such as https://ahb.example.org behind a proxy",
    )
    team.add_argument(
        "--proxy",
        type=ipaddress.ip_address,
        metavar="IP",
        help="the proxy whose X-Forwarded-For and -Proto are believed "
        f"(default: {LOOPBACK} if the public URL is https)",
    )
    return parser


def make_gate(options: argparse.Namespace) -> Gate:
    serves_others = options.host not in (LOOPBACK, "::1") or options.public_url or options.proxy
    passcode = _passcode(options.passcode_file, required=bool(serves_others))
    hosts = [LOOPBACK, "localhost", options.host]
    if options.public_url:
        hosts.append(urlsplit(options.public_url).hostname)
    if options.host in _EVERY_INTERFACE:
        hosts += [socket.gethostname().lower(), f"{socket.gethostname().lower()}.local"]
        hosts += [
            each.address.partition("%")[0]
            for interface in psutil.net_if_addrs().values()
            for each in interface
            if each.family in (socket.AF_INET, socket.AF_INET6)
        ]
    return Gate(tuple(map(_in_a_url, hosts)), passcode, options.public_url)


def trusted_proxy(options: argparse.Namespace) -> str | None:
    if options.proxy:
        return str(options.proxy)
    return LOOPBACK if (options.public_url or "").startswith("https:") else None


def local_address(host: str, port: int | str) -> str:
    return f"http://{_in_a_url(own_address(host))}:{port}"


def _passcode(file: Path | None, required: bool) -> str | None:
    """No flag takes it, since other users of the computer can read a command line."""
    passcode = os.environ.pop("AHB_PASSCODE", None) or None  # so that jobs do not inherit it
    if file:
        try:
            passcode = file.read_text("utf-8-sig").strip()
        except (OSError, UnicodeError) as error:
            raise InputError(f'Cannot read the passcode from "{file}": {error}.') from error
    if passcode is None and required:
        if not (sys.stdin and sys.stdin.isatty()):
            raise InputError(
                "Serving other computers needs a passcode. Set AHB_PASSCODE, or give "
                "--passcode-file."
            )
        passcode = getpass.getpass("Choose the passcode that visitors must enter: ")
    if passcode is not None and len(passcode) < SHORTEST_PASSCODE:
        raise InputError(f"The passcode needs at least {SHORTEST_PASSCODE} characters.")
    return passcode


def _in_a_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _host(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("must be an address or a name")
    return LOOPBACK if text.lower() == "localhost" else text.strip("[]").lower()


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("must be from 0 to 65535")
    return int(text)


def _public_url(text: str) -> str:
    url = urlsplit(text)
    if url.scheme not in ("http", "https") or not url.hostname or url.path.strip("/") or url.query:
        raise argparse.ArgumentTypeError("must be like https://ahb.example.org, with no path")
    return f"{url.scheme}://{url.netloc}"
