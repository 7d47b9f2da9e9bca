"""The server goes away, or its replies do."""

from tests.browser.journey import do_the_main_job, expect_shared, notices, visit
from tests.browser.relay import Relay, cut_short, gateway_error, never_answered, restart
from tests.browser.serving import Restartable

AWAY, BACK = "The server cannot be reached.", "The server is back."


def test_the_main_job_with_a_fault_at_every_step(chromium, tmp_path):
    with (
        Restartable(tmp_path / "workspace") as server,
        Relay(server.port) as relay,
        visit(chromium, relay.address, server.workspace) as dashboard,
    ):
        relay.faults = {
            "POST /api/uploads": restart(server, after_the_work=True),
            '"run.n_clicks"': restart(server, after_the_work=True),
            '["job-poll.n_intervals"]': gateway_error(503),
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
        dashboard.page.goto(link)
        expect_shared(dashboard.page)
