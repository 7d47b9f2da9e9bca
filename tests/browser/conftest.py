"""One real server and one browser for all tests. Each test gets a watched page of its own."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from ahb.runs.workspace import Workspace
from tests.browser.dashboard import PATIENCE_MS, Dashboard
from tests.browser.serving import serve
from tests.needs import need

# Chromium says this of its own software renderer, on a machine without a graphics card.
_DRIVER_NOISE = "GPU stall due to ReadPixels"
_FEWER_COLLECTIONS = "--js-flags=--min-semi-space-size=64 --initial-old-space-size=512"
_VIEWPORT = {"width": 1440, "height": 1000}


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
def launcher():
    """Playwright's Chromium, and the options to launch it with."""
    # The shell draws no window of its own, which saves most of a second in each test.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    path = need(
        next(filter(None, map(shutil.which, names)), None),
        "The browser tests need Chromium on PATH, as from `apt install chromium-headless-shell`.",
    )
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium, {"executable_path": path, "args": [_FEWER_COLLECTIONS]}


@pytest.fixture(scope="session")
def chromium(launcher):
    kind, how = launcher
    return kind.launch(**how)


@pytest.fixture(scope="session")
def kept_browser(launcher, server, tmp_path_factory):
    """Only a profile on disk keeps compiled scripts, which saves a second on each page."""
    (kind, how), profile = launcher, tmp_path_factory.mktemp("profile")
    context = kind.launch_persistent_context(profile, base_url=server, viewport=_VIEWPORT, **how)
    yield context
    context.close()


def _forget_all_but_scripts(context, server):
    blank, *pages = context.pages
    for page in pages:
        page.close()
    context.set_offline(False)
    context.clear_cookies()
    stored = {"origin": server, "storageTypes": "local_storage,indexeddb"}
    context.new_cdp_session(blank).send("Storage.clearDataForOrigin", stored)


@pytest.fixture
def new_visitor(request, kept_browser, served, server, workspace):
    """Opens browsers that share nothing. Each must end with no message and no foreign request.

    A browser is the workspace's owner, and sees every run, unless `owner=False`.
    """
    pages, faults, closing = [], [], ExitStack()

    def hear(message):
        if _DRIVER_NOISE not in message.text:
            faults.append(f"console {message.type}: {message.text}")

    def watch(sent):
        if not sent.url.startswith((f"{server}/", "data:", "blob:")):
            faults.append(f"request: {sent.url}")

    def note(fault):
        faults.append(f"script: {fault.error}")

    def visitor(owner=True, **options):
        if pages or options:
            chromium = request.getfixturevalue("chromium")
            context = chromium.new_context(base_url=server, viewport=_VIEWPORT, **options)
            closing.enter_context(context)
        else:
            closing.callback(_forget_all_but_scripts, context := kept_browser, server)
        context.set_default_timeout(PATIENCE_MS)
        for event, listener in {"console": hear, "request": watch, "weberror": note}.items():
            context.on(event, listener)
            closing.callback(context.remove_listener, event, listener)
        if owner:
            context.request.post("/owner", form={"token": served.owner_token}, max_redirects=0)
        pages.append(context.new_page())
        return Dashboard(pages[-1], workspace)

    with closing:
        yield visitor
        for page in pages:
            faults += page.locator("#app-error .notice").all_inner_texts()
    assert faults == []


@pytest.fixture
def dashboard(new_visitor):
    return new_visitor()
