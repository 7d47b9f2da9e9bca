"""What is compressed, and what a browser may keep."""

import re

import pytest

from tests.browser.client import Client
from tests.browser.test_runs import SAVED


@pytest.mark.parametrize("encoding", ["br", "gzip"])
def test_scripts_and_styles_arrive_whole_and_are_kept(server, encoding):
    client = Client(server)
    files = re.findall(r'"(/(?:assets|_dash-component-suites)/[^"]+)"', client.get("/").text)
    for part in ("base.css?m=", "react-dom@", "dash_renderer"):
        [path] = (each for each in files if part in each)
        plain, packed, again = (
            client.get(path, headers={"Accept-Encoding": each})
            for each in ("identity", encoding, encoding)
        )
        assert plain.content == packed.content == again.content
        assert int(packed.headers["Content-Length"]) < len(plain.content) / 2
        assert packed.headers["Content-Encoding"] == encoding
        assert packed.headers["Cache-Control"] == "max-age=31536000"
    assert client.get("/assets/base.css").headers["Cache-Control"] == "no-cache"


def test_data_is_compressed_afresh_and_never_kept_and_a_download_is_left_alone(server):
    client = Client(server)
    explorer = client.post("/api/uploads?name=a.ahb", SAVED.read_bytes()).json()["address"]
    answers = {
        panel: client.get(f"{explorer}/views.json?panel={panel}") for panel in ("map", "bins")
    }
    for panel, answer in answers.items():
        assert f"{panel}-notes" in answer.json()["texts"]
        assert answer.headers["Content-Encoding"] == "br"
        assert answer.headers["Cache-Control"] == "no-store"
    report = client.get(f"/api/runs/{explorer.split('/')[2]}/exports/report.html")
    assert int(report.headers["Content-Length"]) == len(report.content) > 10_000
