"""Behind a real nginx with TLS, both set up from the text of docs/serving.md."""

import re
import shlex
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.journey import do_the_main_job, expect_shared, visit
from tests.browser.serving import Restartable
from tests.needs import need
from tests.runs.small import wait_for

pytestmark = pytest.mark.slow

MANUAL = (Path(__file__).parents[2] / "docs" / "serving.md").read_text("utf-8")
SECTION = MANUAL.partition("## Behind a TLS proxy")[2]
NAME, PASSCODE = "ahb.localhost", "correct horse"  # a browser takes that name to be loopback
_BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")

_ASK_FOR_PLOTLY_TWICE = """async () => {
  const {headers} = await fetch(_dashPlotlyJSURL);
  const again = await fetch(_dashPlotlyJSURL, {headers: {"If-None-Match": headers.get("ETag")}});
  return [headers.get("Content-Encoding"), again.status];
}"""


def replaced(text, changes):
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, str(new))
    return text


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def is_answered(port):
    with socket.socket() as caller:
        return caller.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(folder, port, server_port):
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    need(program, "This test needs nginx, for example from `apt install nginx-light`.")
    openssl = need(shutil.which("openssl"), "This test needs openssl on PATH.")
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={NAME} -keyout privkey.pem"
    command = [openssl, *request.split(), "-out", "fullchain.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    changes = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "ahb.example.org": NAME,
        "/etc/ssl/ahb": folder,
        ":8050": f":{server_port}",
    }
    block = replaced(re.search("```nginx\n(.*?)```", SECTION, re.DOTALL)[1], changes)
    buffers = "".join(f"{name}_temp_path {name};" for name in _BUFFERS)
    # One process, of this user, which writes only in the folder.
    frame = "daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{frame} http {{ access_log off; {buffers} {block} }}")
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as proxy:
        try:
            wait_for(lambda: proxy.poll() is not None or is_answered(port))
            assert proxy.poll() is None, (folder / "error.log").read_text()
            yield
        finally:
            proxy.kill()


def enter(page, address, passcode=PASSCODE):
    page.goto(address)
    page.get_by_label("Passcode").fill(passcode)
    page.keyboard.press("Enter")


def test_the_main_job_and_a_job_stopped_for_a_new_passcode(chromium, tmp_path):
    port, passcode_file = free_port(), tmp_path / "passcode"
    site = f"https://{NAME}:{port}"
    passcode_file.write_text(f"{PASSCODE}\n")
    changes = {"https://ahb.example.org": site, "/etc/ahb/passcode": passcode_file}
    flags = shlex.split(replaced(re.search("ahb serve (.*)", SECTION)[1], changes))
    with (
        Restartable(tmp_path / "workspace", *flags) as server,
        nginx(tmp_path, port, server.port),
        visit(chromium, site, server.workspace, ignore_https_errors=True) as author,
        visit(chromium, site, server.workspace, ignore_https_errors=True) as reader,
    ):
        page = author.page
        enter(page, "/")
        page.get_by_role("link", name="Runs", exact=True).wait_for()
        link = do_the_main_job(author, tmp_path)
        assert link.startswith(f"{site}/")
        assert [cookie["secure"] for cookie in page.context.cookies()] == [True]
        assert page.evaluate(_ASK_FOR_PLOTLY_TWICE) == ["br", 304]
        enter(reader.page, link)
        expect_shared(reader.page)
        reader.page.goto(server.served.owner_link, wait_until="commit")
        reader.page.get_by_role("link", name="Runs", exact=True).click()
        expect(reader.page.get_by_text("This browser is the owner")).to_be_visible()

        with server.served.jobs_held():
            page.get_by_role("link", name="Compare").click()
            expect(page.locator(".check-progress")).to_be_visible()
            server.stop(signal.SIGINT)
        expect(page.locator("#connection")).to_contain_text("The server cannot be reached")
        passcode_file.write_text("another passcode")
        server.start()
        expect(page.locator("#connection")).to_contain_text("asks for its passcode")
        with page.context.new_page() as tab:
            enter(tab, page.locator("#connection a").get_attribute("href"), "another passcode")
            expect(page.get_by_text("because AHB was stopped with Ctrl+C")).to_be_visible()
