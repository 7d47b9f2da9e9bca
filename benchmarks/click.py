"""The waits in the browser on a large run, from opening it to a click on a unit.

`python -m benchmarks.click RUN.ahb` times a run of your own, whose first covariate is a number.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from playwright.sync_api import Page

import ahb
from ahb.fit.fit import Fit
from ahb.runs.workspace import Workspace
from benchmarks.datasets import covariates_of
from benchmarks.scale import large_table
from benchmarks.stopwatch import (
    EXPLORE_IS_DRAWN,
    back_to_explore,
    line,
    new_browser,
    seconds_until,
    upload,
)
from tests.browser.serving import serve

CLICKS, WARM_UP_CLICKS = 20, 2
_SETTLING_MS = 5_000  # for a new server's own warm-up, which `first_result` times

_PIXEL = """([trace, share]) => {
  const plot = one("#map .js-plotly-plot"), box = plot.getBoundingClientRect();
  const {x, y} = plot._fullData[trace], {xaxis, yaxis} = plot._fullLayout;
  const i = Math.floor(share * x.length);
  return [box.x + xaxis._offset + xaxis.l2p(x[i]), box.y + yaxis._offset + yaxis.l2p(y[i])];
}"""
_HAS_ANSWERED = 'ahb.explorer.query === location.search && one(".bench").ariaBusy === "false"'
_SHOWS_THE_UNIT = """one("#unit-name").textContent === one("#map .annotation").textContent
  && one("#unit-name").textContent === `Unit ${new URLSearchParams(location.search).get("unit")}`"""
_SHOWS_ROWS = """one("#units .ag-row [col-id=rule]")?.textContent && one("#effects .mark")
  && one("#units-holder").ariaBusy === "false" """


def measure(fit: Fit | None = None) -> Iterator[dict[str, Any]]:
    """By default on 100,000 rows and 10 covariates, with a fifth treated."""
    if fit is None:
        table = large_table(100_000, 20_000)
        fit = ahb.match(table, "t", "y", covariates_of(table)).fit
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        workspace, path = Workspace(Path(folder, "workspace")), Path(folder, "large.csv")
        run = workspace.add_fit("Benchmark", fit)
        fit.table.to_csv(path, index=False)
        with new_browser() as browser, serve(workspace.root) as served:
            page = browser(served)
            page.goto("/")
            page.wait_for_timeout(_SETTLING_MS)
            page.get_by_role("link", name="Runs", exact=True).click()
            page.get_by_role("link", name=run.name, exact=True).click()
            yield line("Opening the run", seconds_until(page, EXPLORE_IS_DRAWN))
            yield from _clicks(page)
            yield from _axes_and_brush(page)
            page.get_by_role("button", name="Clear selection").click()
            yield line("Back to Explore from Diagnostics", back_to_explore(page))
            yield from _unit_table(page, fit)
            page.goto("/")
            yield line("Uploading its CSV, until the form is checked", upload(page, path))


def _clicks(page: Page) -> Iterator[dict[str, Any]]:
    """They alternate between the arms. Under the ATT, a control's box is solved on demand."""
    times: list[tuple[float, bool]] = []
    shares = np.random.default_rng(0)
    while len(times) < WARM_UP_CLICKS + CLICKS:
        page.mouse.move(*page.evaluate(_PIXEL, [len(times) % 2, shares.random()]), steps=2)
        page.wait_for_timeout(500)  # so that two clicks do not count as a double click
        # The clock is set beforehand, since asking the browser takes milliseconds too.
        changed = f"location.href !== {page.url!r}"
        missed = f"acted > set && performance.now() - acted > 2000 && !({changed})"
        condition = f"({changed} && {_SHOWS_THE_UNIT}) || ({missed})"
        page.evaluate(f"set = performance.now(); clock = until(() => {condition}); null")
        page.mouse.down()
        page.mouse.up()
        seconds = page.evaluate("clock") / 1000
        if page.evaluate(changed):
            times.append((seconds, "on demand" in page.locator("#unit-flags").inner_text()))
    times = times[WARM_UP_CLICKS:]
    yield line(f"A click on a unit, median of {CLICKS}", median(each for each, _ in times))
    for name, wanted in (("from the run", False), ("solved on demand", True)):
        if some := [seconds for seconds, on_demand in times if on_demand == wanted]:
            yield line(f"The {len(some)} whose boxes are {name}", median(some))
    yield line("The slowest", max(times)[0])


def _axes_and_brush(page: Page) -> Iterator[dict[str, Any]]:
    page.get_by_label("Across", exact=True).and_(page.locator("input")).click()
    page.get_by_role("option").last.click()
    yield line("Another axis", seconds_until(page, f"/[?&]x=/.test(location) && {_HAS_ANSWERED}"))
    area = page.locator("#map .nsewdrag").bounding_box()
    assert area is not None
    page.mouse.move(area["x"] + 0.2 * area["width"], area["y"] + 0.2 * area["height"])
    page.mouse.down()
    page.mouse.move(area["x"] + 0.7 * area["width"], area["y"] + 0.7 * area["height"], steps=3)
    page.mouse.up()
    with_effect = f'one("#selection-effect") && {_HAS_ANSWERED}'
    yield line("A brush, with the selection's effect", seconds_until(page, with_effect))


def _unit_table(page: Page, fit: Fit) -> Iterator[dict[str, Any]]:
    page.get_by_role("tab", name="Units", exact=True).click()
    yield line("Opening the unit table", seconds_until(page, _SHOWS_ROWS))
    first = 'one("#units .ag-row [col-id=name]")?.textContent'
    before = page.evaluate(first)
    page.locator("#units .ag-header-cell[col-id=cate]").click()
    other_rows = f"{first} !== {before!r} && {_SHOWS_ROWS}"
    yield line("Sorting it", seconds_until(page, other_rows))
    name = fit.study.roles.covariates[0]
    page.get_by_label("Filter by", exact=True).and_(page.locator("input")).click()
    page.get_by_role("option", name=fit.study.roles.label(name), exact=True).click()
    page.locator("#filter-from").fill(f"{np.nanmedian(fit.study.values(name)):f}")
    page.keyboard.press("Enter")
    some = 'one("#selection-effect") && one("#units-note").textContent.includes(" of ")'
    yield line("A filter", seconds_until(page, f"{some} && {_HAS_ANSWERED} && {_SHOWS_ROWS}"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fit", type=Path, help="an .ahb file")
    for each in measure(ahb.load(parser.parse_args().fit).fit):
        print(*each.values(), sep=": ", flush=True)
