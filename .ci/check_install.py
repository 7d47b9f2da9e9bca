"""Install the project outside the checkout, and use `ahb match` and `ahb serve` from there.

It installs a built wheel or, with --git, this repository's URL.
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


def check_match(programs: Path, folder: Path) -> None:
    export = "import ahb; ahb.load_example('lalonde_nsw').to_csv('nsw.csv', index=False)"
    subprocess.run([programs / "python", "-c", export], check=True, cwd=folder)
    roles = ["--treatment", "treat", "--outcome", "re78", "--covariates", "age,re75"]
    command = [programs / "ahb", "match", "nsw.csv", *roles, "--json", "-o", "run.ahb"]
    answer = json.loads(subprocess.check_output(command, cwd=folder))
    assert (answer["n_treated"], answer["n_control"]) == (185, 260), answer


def fetch(url: str, patience: float = 0) -> bytes:
    deadline = time.monotonic() + patience
    while True:
        try:
            with urllib.request.urlopen(url) as response:
                return response.read()
        except urllib.error.URLError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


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
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        installed = install(Path(scratch))
        check_match(installed, Path(scratch))
        check_serve(installed, Path(scratch))
    print("The installed package matches and serves.")
