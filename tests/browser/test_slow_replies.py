"""Every reply takes 700 ms, which is longer than the pauses between a page's polls."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.journey import do_the_main_job, expect_shared, notices, visit
from tests.browser.relay import Relay


@pytest.fixture
def slow(chromium, server, workspace):
    with (
        Relay(urlsplit(server).port, delay=0.7) as relay,
        visit(chromium, relay.address, workspace) as dashboard,
    ):
        yield dashboard


def test_the_main_job(slow, tmp_path):
    link = do_the_main_job(slow, tmp_path)
    assert notices(slow.page) == []
    slow.page.goto(link)
    expect_shared(slow.page)
