"""The server answers only its own pages."""

from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest


def status(address, data=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    try:
        with build_opener(ProxyHandler({})).open(Request(address, data, headers)) as response:
            return response.status
    except HTTPError as refusal:
        with refusal:
            return refusal.code


def test_it_binds_loopback_and_refuses_a_foreign_host(server):
    assert server.startswith("http://127.0.0.1:")
    assert status(server) == 200
    assert status(server, Host="example.test") == 400


@pytest.mark.parametrize("route", ["/api/uploads?name=a.csv", "/_dash-update-component"])
@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://example.test"}, {"Origin": "null"}, {"Sec_Fetch_Site": "same-site"}],
)
def test_a_write_from_another_origin_is_refused(server, workspace, route, headers):
    before = set(workspace.root.rglob("upload.json"))
    assert status(server + route, b"a,b\n1,2\n", **headers) == 403
    assert set(workspace.root.rglob("upload.json")) == before


def test_a_write_from_its_own_origin_is_taken(server):
    assert status(f"{server}/api/uploads?name=a.csv", b"a,b\n1,2\n", Origin=server) == 201
