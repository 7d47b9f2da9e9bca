"""What a user does in the dashboard, and what the page then shows."""

import json
import re

from playwright.sync_api import expect

import ahb
from ahb.heterogeneity.analysis import find_heterogeneity
from ahb.runs.run import Run

PATIENCE_MS = 60_000  # other tests share the cores
COMPILING_MS = 300_000  # the first job on a machine compiles the solvers
# A field tells Dash of a change over a few turns of the page's own clock.
_FIELDS_HAVE_REPORTED = """async () => {
  for (let turn = 0; turn < 8; turn++) await new Promise((next) => setTimeout(next, 5));
}"""

AT_REST = """() => {
  const busy = `.waiting, .readout:empty, .dash-graph--pending,
    [data-dash-is-loading="true"], [aria-busy="true"]`;
  const shows = part => part.checkVisibility({visibilityProperty: true});
  // Inside a closed fold, a finished transition stays listed.
  const moves = each => each instanceof CSSTransition && each.playState !== "finished";
  return document.querySelector("h1") && ![...document.querySelectorAll(busy)].some(shows)
    && !document.getAnimations().some(moves);
}"""

_PIXEL = """([id, name]) => {
  const plot = document.querySelector(`#${id} .js-plotly-plot`);
  plot.scrollIntoView({block: "center"});
  const box = plot.getBoundingClientRect(), {xaxis, yaxis} = plot._fullLayout;
  for (const {x, y, customdata, type} of plot._fullData) {
    const i = customdata?.findIndex(([unit]) => unit === name) ?? -1;
    if (i < 0) continue;
    const height = type === "bar" ? y[i] / 2 : y[i];
    return [box.x + xaxis._offset + xaxis.l2p(x[i]), box.y + yaxis._offset + yaxis.l2p(height)];
  }
}"""


class Dashboard:
    def __init__(self, page, workspace):
        self.page, self.workspace = page, workspace

    def upload(self, path):
        self.page.goto("/")
        with self.page.expect_file_chooser() as chooser:
            self.page.get_by_role("button", name="Drop a file here").press("Enter")
        chooser.value.set_files(path)
        self.settle()

    def field(self, label):
        return self.page.get_by_label(label, exact=True).and_(self.page.locator("input"))

    def choose(self, label, option):
        # A forced click neither waits nor avoids a sticky bar.
        self.field(label).wait_for()
        self.field(label).evaluate("field => field.scrollIntoView({block: 'center'})")
        self.field(label).click(force=True)
        name = re.compile(rf"^{re.escape(option)}( \(|$)")
        self.page.get_by_role("option").filter(has_text=name).click()

    def pick(self, label, *options):
        """In a field of several values, whose list stays open."""
        for option in options:
            self.choose(label, option)
            self.page.keyboard.press("Escape")

    def expect_check(self, text):
        expect(self.page.locator("#checks")).to_contain_text(text)

    def settle(self):
        """Wait until the set-up form has had an answer to its latest change."""
        self.page.locator("#run-panel").evaluate(_FIELDS_HAVE_REPORTED)
        expect(self.page.locator("#run-panel")).to_have_attribute("aria-busy", "false")

    def say_all_came_before(self):
        self.settle()
        if self.page.locator("#timing").is_visible():
            self.page.get_by_role("button", name="Tick all", exact=True).click()
            self.page.get_by_role("button", name="Confirm: keep").click()

    def run(self):
        self.say_all_came_before()
        self.page.get_by_role("button", name="Run the match").click()
        return self.result()

    def result(self):
        """Wait for the run on show to finish, and open its file with the API."""
        self.page.locator("#unit-name").wait_for(timeout=COMPILING_MS)
        run_id = re.search("/runs/([0-9a-f]+)", self.page.url)[1]
        return ahb.load(self.workspace.find(Run, run_id).fit_path)

    def open(self, result, page="explore"):
        """Show a result that the API made, which spares the test a job."""
        run = self.workspace.add_fit("A study", result.fit)
        if page.startswith("subgroups"):  # or the tab would start one
            run.annotate("heterogeneity", find_heterogeneity(result.fit))
        self.page.goto(f"/runs/{run.id}/{page}")

    def plotted(self, plot_id, expression):
        """Evaluate JavaScript in which `plot` is the drawn figure's element."""
        found = f"document.querySelector('#{plot_id} .js-plotly-plot')"
        self.page.wait_for_function(f"{found}?._fullData?.length")
        return self.page.evaluate(f"(plot => {expression})({found})")

    def pixel(self, plot_id, unit):
        self.plotted(plot_id, "null")
        return self.page.evaluate(_PIXEL, [plot_id, str(unit)])

    def hover(self, plot_id, unit):
        pixel = self.pixel(plot_id, unit)
        tooltip = self.page.locator(f"#{plot_id} .hovertext")
        # Plotly clicks on what it last hovered, so an earlier point's tooltip must not count.
        self.page.mouse.move(0, 0)
        expect(tooltip).to_have_count(0)
        self.page.mouse.move(*pixel)
        expect(tooltip).to_be_visible()

    def click(self, plot_id, unit):
        self.hover(plot_id, unit)
        self.page.mouse.down()
        self.page.mouse.up()

    def cells(self, grid_id, field):
        self.page.locator(f"#{grid_id}").scroll_into_view_if_needed()
        return self.page.locator(f"#{grid_id} .ag-body-viewport [col-id={json.dumps(field)}]")

    def cell(self, grid_id, row, field):
        self.page.locator(f"#{grid_id}").scroll_into_view_if_needed()
        return self.page.locator(f"#{grid_id} [row-index='{row}'] [col-id={json.dumps(field)}]")

    def amounts(self, selector):
        texts = self.page.locator(selector).all_inner_texts()
        return [float(re.sub("[^-0-9.]", "", text.replace("−", "-"))) for text in texts]

    def open_panel(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()

    def expect_unit(self, result, unit):
        """The case and the open panel show this unit, with the API's numbers."""
        page, line, show = self.page, result.unit(unit), result.fit.amounts
        expect(page.locator("#unit-name")).to_have_text(f"Unit {unit}")
        ends = show.interval(line["low"], line["high"])
        expect(page.locator("#unit-effect")).to_contain_text(
            f"{show(line['cate'], signed=True)} (95% interval {ends})"
        )
        expect(page.locator("#unit-counts")).to_have_text(
            f"{line['n_treated']:,} treated, {line['n_control']:,} controls"
        )
        expect(page.locator("#rule li")).to_have_text(result.box(unit).rule)
        if result.fit.has_matches:
            told = page.locator("#unit-difference strong")
            expect(told).to_have_text(show(line["difference"], signed=True))
        panel = page.get_by_role("tab", selected=True).get_attribute("data-panel")
        if panel == "map":
            self._expect_on_map(result, unit)
        elif panel == "group":
            self._expect_group(result, unit)
        elif panel == "bins":
            expect(page.locator("#bins .mark span")).to_have_text(f"Unit {unit}")
        elif panel == "units":
            expect(page.locator("#effects .mark")).to_contain_text(show(line["cate"], signed=True))

    def _expect_on_map(self, result, unit):
        expect(self.page.locator("#map .annotation")).to_have_text(f"Unit {unit}")
        *in_box, _, matches, _ = self.plotted(
            "map",
            "plot.data.filter(t => t.name !== 'Censored').slice(-5)"
            ".map(t => (t.customdata ?? []).map(([name]) => name))",
        )
        assert {*in_box[0], *in_box[1]} == set(map(str, result.group(unit).index))
        if result.fit.has_matches:
            assert matches == list(map(str, result.matches(unit).index))

    def _expect_group(self, result, unit):
        line, show, mean = result.unit(unit), result.fit.amounts, result.fit.outcome_amounts
        sums = self.page.locator("#arithmetic td:last-child")
        expect(sums.nth(0)).to_have_text(mean(line["mean_y_treated"]))
        expect(sums.nth(1)).to_have_text(mean(line["mean_y_control"]))
        expect(sums.nth(2)).to_have_text(show(line["cate_raw"]))
        expect(sums.last).to_have_text(show(line["cate"]))
        *terms, total = self.amounts("#arithmetic :is(.subtotal, .total) td:last-child")
        assert abs(sum(terms) - total) <= 2.01 * 10**-show.decimals
        expect(self.cell("group", "t-0", "name")).to_have_text(str(unit))
        expect(self.cell("group", "b-1", "y")).to_have_text(mean(line["mean_y_control"]))
        self.page.wait_for_function(
            """group => {
              const grid = dash_ag_grid.getApi("group"), rows = grid.getRenderedNodes();
              return grid.getDisplayedRowCount() === group.length
                && rows.every(row => group.includes(row.data?.unit));
            }""",
            arg=[str(each) for each in result.group(unit).index if each != unit],
        )
