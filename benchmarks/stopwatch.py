"""Timing a real Chromium against a real server. It needs Playwright, and Chromium on PATH."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from tests.browser.dashboard import AT_REST
from tests.browser.serving import Served

# A clock in the page, which runs from the user's last action or else from the page's request.
_CLOCK = """
window.acted = 0;
for (const kind of ["mouseup", "keydown"])
  addEventListener(kind, ({timeStamp}) => (acted = timeStamp), true);
window.one = (selector) => document.querySelector(selector);
window.until = (holds) => new Promise((done) => {
  const painted = () => done(performance.now() - acted);
  const look = () => (holds() ? setTimeout(painted) : requestAnimationFrame(look));
  look();
});
"""
_PATIENCE_MS = 300_000

# The case with its matches, the map with its points and the unit's name, and the verdict.
EXPLORE_IS_DRAWN = """one("#match-table tbody tr") && one("#map .annotation")
  && one("#map .js-plotly-plot")._fullData.length && one("#verdict-level strong")"""


@contextmanager
def new_browser() -> Iterator[Callable[[Served], Page]]:
    """Gives a function that opens a page with an empty cache, as a server's owner."""
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)

        def new_page(served: Served) -> Page:
            size: Any = {"width": 1440, "height": 900}
            page = browser.new_page(base_url=served.address, viewport=size)
            page.set_default_timeout(_PATIENCE_MS)
            page.add_init_script(_CLOCK)
            page.request.post("/owner", form={"token": served.owner_token}, max_redirects=0)
            return page

        yield new_page


def seconds_until(page: Page, condition: str) -> float:
    """From the last action until a JavaScript condition holds, and that frame is painted."""
    waited = page.wait_for_function(f"until(() => {condition})")
    return waited.json_value() / 1000


def count_bytes(page: Page) -> Callable[[], int]:
    """Gives the bytes received since, as they crossed the wire, with their headers."""
    network, sizes = page.context.new_cdp_session(page), []
    network.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    network.send("Network.enable")
    return lambda: int(sum(sizes))


def back_to_explore(page: Page) -> float:
    page.get_by_role("link", name="Diagnostics", exact=True).click()
    page.locator("#sensitivity .xtitle").wait_for()
    page.wait_for_function(AT_REST)
    page.get_by_role("link", name="Explore", exact=True).click()
    return seconds_until(page, EXPLORE_IS_DRAWN)


def upload(page: Page, path: Path) -> float:
    """From the choice of the file until its preview is drawn and the form has been checked."""
    with page.expect_file_chooser() as chooser:
        page.locator("#drop-zone").click()
    page.evaluate("acted = performance.now()")
    chooser.value.set_files(path)
    return seconds_until(page, 'one("#preview .ag-cell") && one("#run-panel").ariaBusy === "false"')


def line(name: str, seconds: float) -> dict[str, Any]:
    return {"Wait": name, "Measured": f"{seconds:.2f} s"}
