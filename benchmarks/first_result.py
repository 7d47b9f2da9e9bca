"""The wait for a small study's result in the browser, from a server that has just started."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Page

import ahb
from benchmarks.stopwatch import (
    EXPLORE_IS_DRAWN,
    back_to_explore,
    count_bytes,
    line,
    new_browser,
    seconds_until,
    upload,
)
from tests.browser.serving import serve

REPEATS = 3


def measure() -> Iterator[dict[str, Any]]:
    """The first example is clicked as soon as it shows, and each later run follows at once."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        workspace, path = Path(folder, "workspace"), Path(folder, "psid.csv")
        ahb.load_example("lalonde_psid").to_csv(path, index=False)
        with new_browser() as browser:
            started = time.perf_counter()
            with serve(workspace) as served:
                page = browser(served)
                received = count_bytes(page)
                page.goto("/", wait_until="commit")
                yield line("Starting the server, until it answers", time.perf_counter() - started)
                yield line("The first page", seconds_until(page, 'one(".example")'))
                yield _result("The PSID example, first", *_example(page, workspace))
                yield {"Wait": "Sent until then", "Measured": f"{received() / 1e6:.2f} MB"}
                later = [_example(page, workspace) for _ in range(REPEATS)]
                yield _result("The PSID example, again", *map(median, zip(*later, strict=True)))
                times = [back_to_explore(page) for _ in range(REPEATS)]
                yield line("Back to Explore from Diagnostics", median(times))
                page.goto("/")
                yield line("Uploading PSID, until the form is checked", upload(page, path))
                yield _result("Run, after that upload", *_run_the_form(page, workspace))


def _example(page: Page, workspace: Path) -> tuple[float, float]:
    if "/runs/" in page.url:
        page.get_by_role("link", name="New analysis").click()
    page.get_by_role("button", name="PSID").click()
    return _drawn_and_matched(page, workspace)


def _run_the_form(page: Page, workspace: Path) -> tuple[float, float]:
    page.get_by_label("Outcome", exact=True).and_(page.locator("input")).click()
    page.get_by_role("option", name="re78").click()
    page.locator("#checks").get_by_text("on 8 covariates").wait_for()
    page.get_by_role("button", name="Tick all", exact=True).click()
    page.get_by_role("button", name="Confirm: keep").click()
    page.get_by_role("button", name="Run the match").click()
    return _drawn_and_matched(page, workspace)


def _drawn_and_matched(page: Page, workspace: Path) -> tuple[float, float]:
    """The second is the match's own time, as its file records it."""
    seconds = seconds_until(page, EXPLORE_IS_DRAWN)
    result = workspace / "runs" / page.url.split("/")[4] / "result.ahb"
    return seconds, ahb.load(result).fit.provenance.seconds


def _result(name: str, seconds: float, matching: float) -> dict[str, Any]:
    beyond = {"The match": f"{matching:.2f} s", "Beyond it": f"{seconds - matching:.2f} s"}
    return line(name, seconds) | beyond
