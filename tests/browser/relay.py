"""A bad network between a browser and a test's server, on loopback."""

import socket
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Relay(ThreadingHTTPServer):
    """`faults` maps a text to a function, which gets the next exchange whose request holds it."""

    request_queue_size = 64

    def __init__(self, port, delay=0.0):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.port, self.delay, self.faults = port, delay, {}
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.outage = None  # the status, and the time until which every request gets it
        self.closed = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self.shutdown()
        self.server_close()


class Exchange(BaseHTTPRequestHandler):
    def relay(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        relay, text = self.server, f"{self.command} {self.path} {self.body.decode('latin-1')}"
        with suppress(OSError, HTTPException):  # either end may be gone
            if relay.outage and time.monotonic() < relay.outage[1]:
                self.send_error(relay.outage[0])
            else:
                marker = next((each for each in list(relay.faults) if each in text), None)
                relay.faults.pop(marker, passed_on)(self)

    do_GET = do_POST = relay

    def ask(self):
        with closing(HTTPConnection("127.0.0.1", self.server.port)) as server:
            server.request(self.command, self.path, self.body or None, dict(self.headers))
            reply = server.getresponse()
            return reply, reply.read()

    def answer(self, reply, body):
        time.sleep(self.server.delay)
        self.send_response_only(reply.status)
        for header in reply.getheaders():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def passed_on(exchange):
    exchange.answer(*exchange.ask())


def never_answered(exchange):
    """The server does the work, and the connection stays open."""
    exchange.ask()
    exchange.server.closed.wait()


def cut_short(exchange):
    reply, body = exchange.ask()
    exchange.answer(reply, body[: len(body) // 2])


def gateway_error(status, seconds=0.8):
    """The server does the work, but a proxy reports a failure, and goes on doing so."""

    def fault(exchange):
        exchange.ask()
        exchange.server.outage = status, time.monotonic() + seconds
        exchange.send_error(status)

    return fault


def restart(server, *, after_the_work):
    def fault(exchange):
        if after_the_work:
            exchange.ask()
        server.stop()
        exchange.connection.shutdown(socket.SHUT_RDWR)
        server.start()

    return fault
