"""How long after a click on the box map the case and the map show the unit.

Run `python -m benchmarks.click RUN.ahb`. It needs Playwright, and Chromium on PATH.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Page, sync_playwright

from ahb.runs.workspace import Workspace
from ahb.storage.file import load_file

APP = Path(__file__).parents[1] / "app.py"
WARM_UP_CLICKS = 2

_PIXEL = """([trace, share]) => {
  const plot = document.querySelector("#map .js-plotly-plot"), box = plot.getBoundingClientRect();
  const {x, y} = plot._fullData[trace], {xaxis, yaxis} = plot._fullLayout;
  const i = Math.floor(share * x.length);
  return [box.x + xaxis._offset + xaxis.l2p(x[i]), box.y + yaxis._offset + yaxis.l2p(y[i])];
}"""

# From the button's release until the map and the case are the new unit's, and a frame is
# painted. Null if the click did not change the unit.
_START_CLOCK = """() => {
  const unit = () => new URLSearchParams(location.search).get("unit"), before = unit();
  let drawn = false;
  document.querySelector("#map .js-plotly-plot").once("plotly_afterplot", () => (drawn = true));
  const name = () => document.getElementById("unit-name").textContent;
  const shown = () => drawn && name() === `Unit ${unit()}`;
  window.clock = new Promise(done => addEventListener("mouseup", ({timeStamp}) => {
    const look = () => {
      if (unit() === before && performance.now() - timeStamp > 2000) done(null);
      else if (shown()) setTimeout(() => done(performance.now() - timeStamp));
      else requestAnimationFrame(look);
    };
    look();
  }, {once: true, capture: true}));
}"""


def measure(fit_path: str | Path, clicks: int = 20) -> dict[str, Any]:
    """Clicks alternate between the arms, so under the ATT half the boxes are solved on demand."""
    fit, _ = load_file(fit_path)
    with tempfile.TemporaryDirectory() as folder:
        run = Workspace(Path(folder)).add_fit("Benchmark", fit)
        command = [sys.executable, str(APP), "--port", "0", "--workspace", folder, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout is not None
                address, owner_link = (server.stdout.readline().split()[-1] for _ in range(2))
                with sync_playwright() as playwright:
                    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                    page = browser.new_page(viewport={"width": 1440, "height": 900})
                    page.set_default_timeout(120_000)
                    page.goto(owner_link, wait_until="commit")
                    page.wait_for_selector("#drop-zone")
                    page.goto(f"{address}runs/{run.id}/explore")
                    times = _click_around(page, WARM_UP_CLICKS + clicks)[WARM_UP_CLICKS:]
            finally:
                server.terminate()
    return {
        "rows": len(fit.study),
        "clicks": len(times),
        "median_ms": round(float(np.median(times))),
        "slowest_ms": round(max(times)),
    }


def _click_around(page: Page, clicks: int) -> list[float]:
    page.wait_for_selector("#verdict-level strong")
    times: list[float] = []
    shares = np.random.default_rng(0)
    while len(times) < clicks:
        page.mouse.move(*page.evaluate(_PIXEL, [len(times) % 2, shares.random()]), steps=2)
        page.wait_for_timeout(500)  # so that two clicks do not count as a double click
        page.evaluate(_START_CLOCK)
        page.mouse.down()
        page.mouse.up()
        if (elapsed := page.evaluate("clock")) is not None:
            times.append(elapsed)
    return times


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fit", type=Path, help="an .ahb file")
    parser.add_argument("--clicks", type=int, default=20)
    options = parser.parse_args()
    print(json.dumps(measure(options.fit, options.clicks)))
