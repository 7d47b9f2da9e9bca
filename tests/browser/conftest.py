"""One real server and one browser for all tests. Each test gets a watched page of its own."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from ahb.runs.workspace import Workspace
from tests.browser.dashboard import PATIENCE_MS, Dashboard
from tests.browser.serving import serve
from tests.needs import need

# Chromium says this of its own software renderer, on a machine without a graphics card.
_DRIVER_NOISE = "GPU stall due to ReadPixels"


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("workspace"))


@pytest.fixture(scope="session")
def served(workspace):
    with serve(workspace.root) as running:
        yield running


@pytest.fixture(scope="session")
def server(served):
    """The address, without the last slash."""
    return served.address


@pytest.fixture(scope="session")
def chromium():
    # The shell draws no window of its own, which saves most of a second in each test.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    path = need(
        next(filter(None, map(shutil.which, names)), None),
        "The browser tests need Chromium on PATH, as from `apt install chromium-headless-shell`.",
    )
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def new_visitor(chromium, served, server, workspace):
    """Opens browsers that share nothing. Each must end with no message and no foreign request.

    A browser is the workspace's owner, and sees every run, unless `owner=False`.
    """
    contexts, faults = [], []

    def hear(message):
        if _DRIVER_NOISE not in message.text:
            faults.append(f"console {message.type}: {message.text}")

    def watch(request):
        if not request.url.startswith((f"{server}/", "data:", "blob:")):
            faults.append(f"request: {request.url}")

    def visitor(owner=True, **options):
        context = chromium.new_context(
            base_url=server, viewport={"width": 1440, "height": 1000}, **options
        )
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", hear)
        context.on("request", watch)
        context.on("weberror", lambda fault: faults.append(f"script: {fault.error}"))
        if owner:
            context.request.post("/owner", form={"token": served.owner_token}, max_redirects=0)
        return Dashboard(context.new_page(), workspace)

    yield visitor
    for context in contexts:
        faults += context.pages[0].locator("#app-error .notice").all_inner_texts()
        context.close()
    assert faults == []


@pytest.fixture
def dashboard(new_visitor):
    return new_visitor()
