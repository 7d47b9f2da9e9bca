"""What Windows does differently, brought about here."""

import os
import re
import socket
import subprocess
import sys

import pytest

import ahb
from ahb.server.sockets import bound_sockets
from tests.browser.client import Client
from tests.browser.serving import APP, serve

pytestmark = pytest.mark.slow

# Windows has these in its registry, and lets any socket with SO_REUSEADDR share a port.
LIKE_WINDOWS = """
import mimetypes, socket
for ending in (".js", ".css", ".svg"):
    mimetypes.add_type("text/plain", ending)
plain = socket.socket.setsockopt
def setsockopt(self, level, option, *value):
    if (level, option) == (socket.SOL_SOCKET, socket.SO_REUSEADDR):
        option = socket.SO_REUSEPORT
    plain(self, level, option, *value)
socket.socket.setsockopt = setsockopt
"""
PRINTS = """
import ahb, sys
from ahb.cli import main
roles = ["--treatment", "t", "--outcome", "Δy", "--covariates", "x1,x2"]
status = main(["match", "study.csv", *roles, "-o", "Δ.ahb"]) or main(["report", "Δ.ahb"])
sys.exit(status)
"""


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    (folder / "sitecustomize.py").write_text(LIKE_WINDOWS)
    environment = {"PYTHONPATH": str(folder), "PYTHONIOENCODING": "cp1252"}
    with serve(folder / "Δ", **environment) as served:
        yield served, environment


def test_scripts_and_styles_keep_their_types_whatever_the_system_says(windows):
    client = Client(windows[0].address)
    files = re.findall(r'"(/(?:assets|_dash-component-suites)/[^"]+)"', client.get("/").text)
    sent = {
        (path.partition("?")[0].rpartition(".")[2], client.get(path).headers["Content-Type"])
        for path in [*files, "/assets/icons/good.svg"]
    }
    assert {(ending, media_type.partition(";")[0]) for ending, media_type in sent} == {
        ("js", "text/javascript"),
        ("css", "text/css"),
        ("svg", "image/svg+xml"),
    }


def test_a_second_server_on_the_port_is_refused(windows, tmp_path):
    served, environment = windows
    flags = ["--port", served.address.rpartition(":")[2], "--workspace", tmp_path, "--no-browser"]
    options = {"env": os.environ | environment, "capture_output": True, "timeout": 60}
    second = subprocess.run([sys.executable, APP, *flags], **options)
    assert second.returncode == 2 and b"already in use. Try another --port" in second.stderr


def test_a_restarted_server_has_its_port_back_at_once():
    [listener] = bound_sockets("127.0.0.1", 0)
    with listener:
        listener.listen()
        with socket.create_connection(address := listener.getsockname()):
            listener.accept()[0].close()
    [again] = bound_sockets(*address)
    with again:
        assert again.getsockname() == address


def test_the_command_and_print_work_in_a_pipe_that_lacks_the_minus_sign(tmp_path):
    def piped(code, encoding):
        environment = os.environ | {"PYTHONIOENCODING": encoding, "PYTHONPATH": str(APP.parent)}
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)

    table = ahb.simulate("linear", 120)
    table.assign(Δy=table["y"] - 20 * table["t"]).to_csv(tmp_path / "study.csv", index=False)
    summary = piped(PRINTS, "cp1252").decode("cp1252")
    result = ahb.load(tmp_path / "Δ.ahb")
    estimate = result.fit.amounts(result.effect.estimate)
    assert estimate.startswith("−") and f"-{estimate[1:]}" in summary
    assert "Wrote \\u0394.html" in summary
    script = "import ahb; r = ahb.load('Δ.ahb'); print(r, r.case(0), r.box(0))"
    shown = piped(script, "cp1252:surrogateescape").decode("cp1252")
    assert (
        f"-{estimate[1:]}" in shown
        and str(result.box(0)).replace("≤", "<=").replace("≥", ">=").replace("−", "-") in shown
    )
