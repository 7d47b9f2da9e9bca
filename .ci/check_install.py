"""Install the project outside the checkout, and use `ahb match` and `ahb serve` from there.

It installs a built wheel with the pinned dependencies. With --git it installs from this
repository's URL, and with --lowest it takes the oldest dependencies that pyproject.toml allows.
"""

import json
import re
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIMEOUT = 180  # seconds, so that a frozen server fails the check


def install(folder: Path) -> Path:
    if "--git" in sys.argv:
        source = f"git+{ROOT.as_uri()}"
    else:
        build = [sys.executable, "-m", "build", "--outdir", folder, ROOT]
        subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
        source = str(next(folder.glob("*.whl")))
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / "bin"
    pins = ["-c", ROOT / "requirements.txt"]
    subprocess.run([programs / "pip", "install", "-q", "--no-compile", *pins, source], check=True)
    return programs


def install_lowest(folder: Path) -> Path:
    venv.create(folder / "venv")
    programs = folder / "venv" / "bin"
    uv = [sys.executable, "-m", "uv", "pip", "install", "-q", "--python", programs / "python"]
    # uv counts as direct only what it is given, and not what a package that it is given needs.
    lowest = ["--resolution", "lowest-direct", "--only-binary", ":all:"]
    subprocess.run([*uv, *lowest, "-r", ROOT / "pyproject.toml"], check=True)
    subprocess.run([*uv, "--no-deps", "--refresh-package", "ahb", ROOT], check=True)
    return programs


def check_api(programs: Path, folder: Path) -> None:
    subprocess.run([programs / "python", ROOT / ".ci" / "use_api.py"], check=True, cwd=folder)


def check_match(programs: Path, folder: Path) -> None:
    export = "import ahb; ahb.load_example('lalonde_nsw').to_csv('nsw.csv', index=False)"
    subprocess.run([programs / "python", "-c", export], check=True, cwd=folder)
    roles = ["--treatment", "treat", "--outcome", "re78", "--covariates", "age,re75"]
    command = [programs / "ahb", "match", "nsw.csv", *roles, "--json", "-o", "run.ahb"]
    answer = json.loads(subprocess.check_output(command, cwd=folder))
    assert (answer["n_treated"], answer["n_control"]) == (185, 260), answer


def fetch(url: str | urllib.request.Request, patience: float = 0) -> bytes:
    deadline = time.monotonic() + patience
    while True:
        try:
            with urllib.request.urlopen(url) as response:
                return response.read()
        except urllib.error.URLError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def check_host(address: str) -> None:
    try:
        fetch(urllib.request.Request(address, headers={"Host": "elsewhere.test"}))
    except urllib.error.HTTPError as refusal:
        assert refusal.code == 400, refusal
    else:
        raise AssertionError("the server answers to any host name")


def check_pages(address: str, saved_run: Path) -> None:
    browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
    raw = {"Content-Type": "application/octet-stream"}
    upload = urllib.request.Request(
        f"{address}/api/uploads?name=a.ahb", saved_run.read_bytes(), raw
    )
    explorer = address + json.load(browser.open(upload))["address"]
    assert "map" in json.load(browser.open(f"{explorer}/views.json?lacking=map"))["figures"]
    browser.open(f"{explorer}/pins.json", b"unit=0")
    assert json.load(browser.open(f"{explorer}/pins.json"))["units"] == ["0"]


def check_serve(programs: Path, folder: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = ["--port", str(port), "--workspace", folder / "workspace", "--no-browser"]
    server = subprocess.Popen([programs / "ahb", "serve", *flags], cwd=folder)
    try:
        address = f"http://127.0.0.1:{port}"
        page = fetch(address, patience=90).decode()
        assert re.search(r"/assets/\S+\.css", page), "the page links no style sheet"
        for asset in (ROOT / "assets").rglob("*.*"):
            served = fetch(f"{address}/{asset.relative_to(ROOT).as_posix()}")
            assert served == asset.read_bytes(), asset.name
        check_host(address)
        check_pages(address, folder / "run.ahb")
    finally:
        server.terminate()
        try:
            server.wait(TIMEOUT)
        finally:
            server.kill()


if __name__ == "__main__":
    socket.setdefaulttimeout(TIMEOUT)
    with tempfile.TemporaryDirectory() as scratch:
        installed = (install_lowest if "--lowest" in sys.argv else install)(Path(scratch))
        check_api(installed, Path(scratch))
        check_match(installed, Path(scratch))
        check_serve(installed, Path(scratch))
    print("The installed package matches and serves.")
