"""Serving others: the passcode, a proxy's forwarded headers, and a server that is killed."""

import pytest
from playwright.sync_api import expect

from ahb.runs.workspace import Workspace
from ahb.server.gate import MOST_WRONG_PER_ADDRESS
from tests.browser.client import Client
from tests.browser.serving import serve
from tests.runs.small import small_run, wait_for

PASSCODE, SITE = "correct horse", "ahb.example.test"


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    flags = "--host", "127.0.0.2", "--public-url", f"https://{SITE}"
    with serve(tmp_path_factory.mktemp("team"), *flags, AHB_PASSCODE=PASSCODE) as served:
        yield served


def through_proxy(team, visitor):
    """What a TLS proxy on this computer sends for a visitor."""
    client = Client(team.address)
    forwarded = {"X-Forwarded-Proto": "https", "X-Forwarded-For": visitor}
    client.headers.update(forwarded, Host=SITE, Origin=f"https://{SITE}")
    return client


def enter(client, passcode, onward="/"):
    return client.post("/passcode", {"passcode": passcode, "next": onward}, allow_redirects=False)


def test_nothing_is_served_before_the_passcode(team, chromium):
    client = Client(team.address)
    for path in ("/", "/_dash-layout", "/_dash-dependencies", "/api/runs/1/run.ahb"):
        assert client.get(path).status_code == 401
    for path in ("/api/uploads", "/_dash-update-component"):
        assert client.post(path, b"{}").status_code == 401
    for token in ("", "wrong"):
        assert client.post("/owner", {"token": token}).status_code == 403
    with chromium.new_page() as page:
        page.goto(f"{team.address}/runs")
        page.get_by_label("Passcode").fill("not this one")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That is not the passcode.")
        page.get_by_label("Passcode").fill(PASSCODE)
        page.keyboard.press("Enter")
        expect(page.get_by_text("The runs of this browser")).to_be_visible()


def test_behind_a_proxy_the_cookie_is_secure_and_each_visitor_is_slowed_alone(team, server):
    guesser, visitor = through_proxy(team, "127.0.0.8"), through_proxy(team, "127.0.0.9")
    codes = [enter(guesser, f"guess {k}").status_code for k in range(MOST_WRONG_PER_ADDRESS + 1)]
    assert codes == [401] * MOST_WRONG_PER_ADDRESS + [429]
    assert enter(guesser, PASSCODE).status_code == 429

    answer = enter(visitor, PASSCODE, "//elsewhere.test/")
    assert (answer.status_code, answer.headers["Location"]) == (303, "/")
    cookie, *attributes = answer.headers["Set-Cookie"].split("; ")
    assert {"Secure", "HttpOnly", "SameSite=Lax"} <= set(attributes)
    other_workspace = Client(server).get("/", headers={"Accept": "text/html"})
    assert cookie.split("=")[0] != other_workspace.headers["Set-Cookie"].split("=")[0]
    visitor.headers["Cookie"] = cookie
    assert visitor.post("/api/uploads", b"a\n1\n").status_code == 201
    assert (
        visitor.post("/api/uploads", b"", headers={"Origin": f"http://{SITE}"}).status_code == 403
    )
    assert visitor.get("/", headers={"Host": "elsewhere.test"}).status_code == 400
    assert team.owner_link.startswith(f"https://{SITE}/owner#")


@pytest.mark.slow
def test_the_queue_and_the_browsers_outlive_a_killed_server(tmp_path, monkeypatch):
    workspace = Workspace(tmp_path)
    first, second = small_run(workspace), small_run(workspace)
    monkeypatch.setattr("ahb.runs.jobs.cpu_count", lambda: 0)  # only the servers may start them
    for run in (first, second):
        run.job().start()
    with serve(tmp_path, LOKY_MAX_CPU_COUNT="1") as before:
        owner = Client(before.address)
        owner.post("/owner", {"token": before.owner_token})
        wait_for(lambda: first.job().process)
        assert "number 1 in the queue" in owner.show(f"/runs/{second.id}").text
    wait_for(lambda: not first.job().process)
    assert (first.job().status().state, second.job().status().place) == ("failed", 1)
    with serve(tmp_path, LOKY_MAX_CPU_COUNT="1") as after:
        owner.address = after.address
        assert "Run again" in owner.show(f"/runs/{first.id}").text
        assert owner.post("/owner", {"token": before.owner_token}).status_code == 403
        wait_for(lambda: second.job().process)
