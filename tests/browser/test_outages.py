"""The server goes away, or its replies do."""

import threading
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import ahb
from ahb.runs.run import Run
from tests.browser.client import Client
from tests.browser.journey import do_the_main_job, expect_shared, notices, visit
from tests.browser.relay import Relay, cut_short, gateway_error, never_answered, passed_on, restart
from tests.browser.serving import Restartable
from tests.browser.test_runs import SAVED, own_run

pytestmark = pytest.mark.slow

AWAY, BACK = "The server cannot be reached.", "The server is back."
_CHECK = '"output":"checked.data"'


def test_the_main_job_with_a_fault_at_every_step(chromium, tmp_path):
    with (
        Restartable(tmp_path / "workspace") as server,
        Relay(server.port) as relay,
        visit(chromium, relay.address, server.workspace) as dashboard,
    ):
        relay.faults = {
            "POST /api/uploads": restart(server, after_the_work=True),
            '["choices-to-run.data"]': restart(server, after_the_work=True),
            "verdict.json": gateway_error(503),
            "plotly.min": gateway_error(502),
            "async-community": cut_short,
            "selection.json": never_answered,
            "note=": restart(server, after_the_work=False),
            '"value":"/runs"': cut_short,
            '"rename-text.n_submit"': gateway_error(504),
            "/exports/": cut_short,
            '["link-button.n_clicks"]': cut_short,
        }
        link = do_the_main_job(dashboard, tmp_path)
        assert relay.faults == {}
        told = notices(dashboard.page)
        assert len(told) >= 6 and told == [AWAY, BACK] * (len(told) // 2)
        dashboard.page.evaluate("link => ahb.goTo(link)", link)
        expect_shared(dashboard.page)


@pytest.fixture
def relayed(chromium, server, workspace):
    with (
        Relay(urlsplit(server).port) as relay,
        visit(chromium, relay.address, workspace) as dashboard,
    ):
        yield relay, dashboard


def test_what_comes_late_overwrites_nothing(relayed):
    relay, dashboard = relayed
    page, run = dashboard.page, own_run(dashboard)
    run.pin(int(ahb.load(SAVED).fit.focal[0]))
    held, released, through = threading.Event(), threading.Event(), threading.Event()

    def late(exchange):
        held.set()
        released.wait()
        passed_on(exchange)
        through.set()

    def hold(marker, action):
        for event in (held, released, through):
            event.clear()
        relay.faults[marker] = late
        action()
        assert held.wait(60)

    def release():
        released.set()
        assert through.wait(60)

    page.goto(f"/runs/{run.id}/explore?panel=pins")
    note = page.locator("#pins textarea")
    hold("note=Old", lambda: note.fill("Old"))
    note.fill("New")
    expect(page.locator("#pins-status")).to_have_text("Note saved.")
    release()
    assert list(run.annotations.notes.values()) == ["New"]

    hold("GET /runs/" + run.id + "/explore/pins", page.locator("#pin").click)
    note.press("End")
    page.keyboard.type("er")
    release()
    expect(note).to_have_count(2)
    page.keyboard.type(" still")
    expect(note.first).to_have_value("Newer still")

    hold('["change-setup.n_clicks"]', page.get_by_role("button", name="Change the set-up").click)
    page.get_by_role("link", name="Runs", exact=True).click()
    release()
    page.get_by_role("button", name=f"Rename: {run.name}").click()
    expect(dashboard.field("Name")).to_have_value(run.name)
    assert page.url.endswith("/runs")


def test_a_busy_server_gets_few_requests_and_runs_what_the_form_shows(relayed, served, tmp_path):
    relay, dashboard = relayed
    page, released, checks = dashboard.page, threading.Event(), []

    def late(exchange):
        released.wait()
        passed_on(exchange)

    ahb.simulate("linear", 80, irrelevant=0).to_csv(path := tmp_path / "study.csv", index=False)
    dashboard.upload(path)
    page.on("request", lambda sent: _CHECK in (sent.post_data or "") and checks.append(sent))
    relay.faults[_CHECK] = late
    unit = dashboard.field("Its unit (optional)")
    unit.press_sequentially("kilograms", delay=40)
    page.get_by_role("button", name="Run the match").click()
    expect(page.locator("#checks .error")).to_contain_text("Before you run it")
    assert len(checks) == 1
    with page.expect_response(lambda reply: "kilograms" in (reply.request.post_data or "")):
        released.set()
    dashboard.settle()
    expect(page.locator("#checks .error")).to_contain_text("Before you run it")

    dashboard.say_all_came_before()
    released.clear()
    relay.faults['["choices-to-run.data"]'] = late
    page.get_by_role("button", name="Run the match").click()
    unit.click(force=True)
    page.keyboard.type("x")
    expect(unit).to_have_value("kilograms")
    with served.jobs_held():
        released.set()
        page.wait_for_url("**/runs/**")
        run = dashboard.workspace.find(Run, page.url.split("/")[4])
        assert run.request.roles.outcome_unit == "kilograms"

        page.locator("#job-progress").wait_for()
        dashboard.workspace.delete_run(run)
    expect(page.get_by_role("heading", name="This cannot be opened")).to_be_visible()


def test_an_outage_keeps_the_dialog_and_many_clicks_count_once(relayed):
    relay, dashboard = relayed
    page, run = dashboard.page, own_run(dashboard)
    page.goto("/runs")
    page.get_by_role("button", name=f"Delete: {run.name}").click()
    confirm = page.get_by_role("button", name="Delete for good")
    confirm.wait_for()
    page.context.set_offline(True)
    for _ in range(3):
        confirm.click()
        expect(page.get_by_role("status").filter(has_text=AWAY)).to_be_in_viewport(ratio=1)

    def forgotten(exchange):
        """As by a restart: the work is done, and the server knows nothing of the request."""
        exchange.headers.replace_header("Idempotency-Key", "another")
        cut_short(exchange)

    relay.faults['["delete-confirm.n_clicks"]'] = forgotten
    page.context.set_offline(False)
    expect(page.get_by_text("No runs yet")).to_be_visible()  # and no second try is refused
    expect(page.locator("#runs-news")).to_have_text("Deleted.")
    assert relay.faults == {}


def test_a_key_repeats_only_its_own_browsers_request(server, workspace):
    first, second, before = Client(server), Client(server), len(workspace.every(Run))

    def imported(client, key):
        headers = {"Idempotency-Key": key}
        return client.post("/api/uploads?name=a.ahb", SAVED.read_bytes(), headers=headers).text

    for client in (first, second):
        client.get("/", headers={"Accept": "text/html"})
    tries = [imported(*each) for each in ((first, "a"), (first, "a"), (first, "b"), (second, "a"))]
    assert tries[0] == tries[1] and len(set(tries)) == 3
    assert len(workspace.every(Run)) == before + 3
