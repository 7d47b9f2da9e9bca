"""Every reply takes 700 ms, which is longer than the pauses between a page's polls."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import COMPILING_MS
from tests.browser.journey import do_the_main_job, expect_shared, notices, visit
from tests.browser.relay import Relay

pytestmark = pytest.mark.slow


def test_the_main_job_and_a_check(chromium, served, server, workspace, tmp_path):
    with (
        Relay(urlsplit(server).port, delay=0.7) as relay,
        visit(chromium, relay.address, workspace) as dashboard,
    ):
        page, link = dashboard.page, do_the_main_job(dashboard, tmp_path)
        with served.jobs_held():
            page.get_by_role("link", name="Compare").click()
            expect(page.locator(".check-progress")).to_be_visible()
        expect(page.locator(".check-progress")).to_have_count(0, timeout=COMPILING_MS)
        assert notices(page) == []
        page.evaluate("link => ahb.goTo(link)", link)
        expect_shared(page)
