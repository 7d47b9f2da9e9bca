"""What the explorer has in view, and what it keeps."""

from functools import cache
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

import ahb
from ahb.runs.run import Run
from ahb.runs.shares import share
from ahb.tables.examples import EXAMPLES
from layouts.explore.state import PANELS
from tests.invariants import checked_match
from tests.plots.results import awkward_result, quick_match, steep_result
from tests.wording.followed import followed_result, followed_table, told, with_censored_match

SCREENS = [{"width": 1440, "height": 900}, {"width": 1366, "height": 768}]
CASE = ("#finding", "#verdict-level", "#unit-name", "#unit-summary", "#rule li", "#subtraction")

# Those parts that the window or a scrolling ancestor cuts off, or that have no size.
_CUT_OFF = """selectors => selectors.flatMap(selector => {
  const parts = [...document.querySelectorAll(selector)];
  const isCut = part => {
    const {top, bottom, left, right, height} = part.getBoundingClientRect();
    const frames = [{top: 0, left: 0, bottom: innerHeight, right: innerWidth}];
    for (let outer = part; (outer = outer.parentElement); ) {
      const clips = getComputedStyle(outer).overflowY !== "visible";
      if (clips) frames.push(outer.getBoundingClientRect());
    }
    return !height || frames.some(frame => top < frame.top - 1 || bottom > frame.bottom + 1
      || left < frame.left - 1 || right > frame.right + 1);
  };
  if (!parts.length) return [selector];
  return parts.filter(isCut).map(part => `${selector}: ${part.textContent}`);
})"""
_PAGE_FITS = """() => {
  const {scrollWidth, scrollHeight} = document.documentElement;
  return scrollWidth <= innerWidth && scrollHeight <= innerHeight;
}"""


@cache
def lalonde_result():
    roles = EXAMPLES["lalonde_psid"].roles
    table = ahb.load_example("lalonde_psid")
    return checked_match(table, "treat", "re78", roles.covariates, outcome_unit="$", solver="fast")


@cache
def wordy_result():
    """A yes or no outcome, long labels, many covariates, and a category with long levels."""
    table, draw = ahb.simulate("linear", 500), np.random.default_rng(0)
    extras = {f"z{k}": draw.normal(size=len(table)) for k in range(12)}
    wards = [f"{name} care unit" for name in ("Surgical", "Medical", "Coronary", "Respiratory")]
    table = table.assign(**extras, ward=np.array(wards)[(4 * table["x2"]).astype(int)])
    table["died"] = np.where(table["y"] > 4, "Yes", "No")
    covariates = ["x1", "ward", "x3", *extras]
    labels = {name: f"Measure {name} at the first visit" for name in covariates}
    labels |= {
        "died": "Death within thirty days",
        "t=1": "Catheter on day one",
        "t=0": "Usual care",
    }
    risks = table["true_y0"] / 10, (table["true_y0"] + table["true_effect"]) / 10
    return quick_match(table, "died", covariates, risks, labels=labels, solver="fast")


def settle(page):
    page.locator("#verdict-level strong").wait_for()
    expect(page.locator(".bench")).to_have_attribute("aria-busy", "false")


@pytest.mark.slow
@pytest.mark.parametrize("made", [lalonde_result, wordy_result])
def test_the_finding_the_map_the_rule_and_the_matches_fit_on_one_screen(dashboard, made):
    page, result = dashboard.page, made()
    dashboard.open(result)
    settle(page)
    in_view = [*CASE, "#account", "#match-table tr > :is(:nth-child(1), :nth-child(5))"]
    in_view += ["#map .main-svg", "#map .xtitle", "#map .annotation", "#map + .plot-footer"]
    for screen in SCREENS:
        page.set_viewport_size(screen)
        page.wait_for_function(f"selectors => !({_CUT_OFF})(selectors).length", arg=["#map svg"])
        for _ in range(3):
            shown = page.locator("#unit-name").inner_text()
            assert page.evaluate(_CUT_OFF, in_view) == []
            assert page.evaluate(_PAGE_FITS)
            assert page.locator("#match-table tr.match").count() >= 10
            page.keyboard.press("j")
            expect(page.locator("#unit-name")).not_to_have_text(shown)
            settle(page)
        assert page.locator("#map .nsewdrag").bounding_box()["height"] > 300

    # Every other view is one click away, and leaves the case in view.
    for name, title in PANELS.items():
        dashboard.open_panel(title)
        settle(page)
        assert page.evaluate(_CUT_OFF, [*CASE, f"#{name}-panel > :not([hidden])"]) == []
        assert page.evaluate(_PAGE_FITS)

    # The check can fail.
    page.set_viewport_size({"width": 1366, "height": 500})
    assert page.evaluate(_CUT_OFF, ["#subtraction"]) != []


def test_a_censored_match_and_the_sampling_weights_are_in_view(dashboard):
    page, result = dashboard.page, followed_result()
    unit = with_censored_match(result)
    matches = [told(match) for match in result.matches(unit).index]
    page.set_viewport_size(SCREENS[-1])
    dashboard.open(result, f"explore?unit={unit}")
    settle(page)
    dashboard.expect_unit(result, unit)
    expect(page.locator("#match-table .match > :nth-child(3)")).to_have_text(matches)
    weight = followed_table()["wt"][unit]
    expect(page.locator("#unit-weight")).to_have_text(f"Sampling weight {weight}")
    in_view = [*CASE, "#account", "#counting", "#match-table tr > :nth-child(6)", "#map .xtitle"]
    assert page.evaluate(_CUT_OFF, in_view) == [] and page.evaluate(_PAGE_FITS)
    page.keyboard.press("p")
    dashboard.open_panel("Pins")
    expect(page.locator("#pins li")).to_contain_text([text.lower() for text in matches])


@pytest.mark.slow
def test_a_shared_link_stacks_on_a_phone(dashboard, new_visitor):
    result, reader = wordy_result(), new_visitor(owner=False, has_touch=True)
    page, run = reader.page, dashboard.workspace.add_fit("A study", result.fit)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"/runs/{share(dashboard.workspace.find(Run, run.id))}/explore")
    settle(page)
    assert page.evaluate(_CUT_OFF, ["#estimate", *CASE[:3], ".tabs a", ".menu a"]) == []
    order = ("#finding", "#unit-summary", "#rule", "#match-table", "#subtraction", "#map")
    tops = [page.locator(part).bounding_box()["y"] for part in order]
    assert tops == sorted(tops)
    far = result.fit.table["x1"].idxmax()
    page.touchscreen.tap(*reader.pixel("map", far))
    expect(page.locator("#unit-name")).to_have_text(f"Unit {far}")
    page.get_by_role("button", name="Details").tap()
    expect(page.locator("#row-counts")).to_be_in_viewport()
    for title in PANELS.values():
        reader.open_panel(title)
        settle(page)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    # A click far down changes something in view.
    reader.open_panel("Units")
    name = page.locator("#units .is-unit:not(.is-selected) [col-id=name]").nth(3)
    if far in result.units.index:
        expect(page.locator("#units .is-selected").first).to_be_visible()
    unit = name.inner_text()
    name.click()
    expect(page.locator("#unit-name")).to_have_text(f"Unit {unit}")
    assert page.evaluate("scrollY > 400") and page.evaluate(_CUT_OFF, ["#unit-name"]) == []


def test_the_verdict_stands_beside_the_finding_and_the_proof_in_the_details(dashboard):
    page, result = dashboard.page, lalonde_result()
    dashboard.open(result)
    level = result.verdict()["level"]
    expect(page.locator("#verdict-level strong")).to_have_text(level.capitalize())
    for word in ("gamma", "gap", "proven", "re78", "treat ="):
        assert word not in page.locator(".explore").inner_text().lower()
    page.get_by_role("button", name="Details").click()
    expect(page.locator("#search")).to_contain_text("Gamma")
    expect(page.locator("#unit-proof")).to_be_in_viewport()
    page.locator("#verdict-level").click()
    expect(page.locator("#verdict-headline")).to_have_text(result.verdict()["headline"])


def test_another_tab_and_back_keeps_the_unit_the_axes_and_the_selection(dashboard):
    page, result = dashboard.page, awkward_result()
    query = {"x": "age", "y": "joined", "where": '[{"column":"age","low":"25"}]'}
    dashboard.open(result, f"explore?{urlencode(query)}")
    settle(page)
    shown = page.locator("#unit-name").inner_text()
    page.keyboard.press("j")
    expect(page.locator("#unit-name")).not_to_have_text(shown)
    unit = page.locator("#unit-name").inner_text()
    page.get_by_role("link", name="Share and export").click()
    expect(page.locator(".explore")).to_have_count(0)
    page.get_by_role("link", name="Explore", exact=True).click()
    expect(page.locator("#unit-name")).to_have_text(unit)
    expect(page.locator(".chip")).to_have_text("age ≥ 25")
    expect(page.locator("#map .xtitle, #map .ytitle")).to_have_text(["age", "joined"])


def test_a_step_keeps_the_zoom_and_a_double_click_only_undoes_it(dashboard):
    page, result = dashboard.page, steep_result()
    first, second = result.units.index[:2]
    dashboard.open(result, f"explore?unit={first}")
    settle(page)
    whole, area = "plot._fullLayout.xaxis.range", page.locator("#map .nsewdrag").bounding_box()
    opening = dashboard.plotted("map", whole)
    page.locator("#map").hover()
    page.get_by_role("button", name="Zoom", exact=True).click()
    page.mouse.move(area["x"] + 0.3 * area["width"], area["y"] + 5)
    page.mouse.down()
    page.mouse.move(area["x"] + 0.8 * area["width"], area["y"] + 0.9 * area["height"], steps=3)
    page.mouse.up()
    drawn = f"(plot => {whole})(document.querySelector('#map .js-plotly-plot'))"
    page.wait_for_function(f"{drawn}[0] > 0.2")
    zoomed = dashboard.plotted("map", whole)
    page.keyboard.press("j")
    dashboard.expect_unit(result, second)
    assert dashboard.plotted("map", whole) == zoomed

    table = result.fit.table
    dashboard.hover(
        "map", table[table["x1"].between(0.4, 0.7)].drop(second, errors="ignore")["y"].idxmin()
    )
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(400)  # unhurried, and within the system's limit
    page.wait_for_function(f"{drawn}[0] <= {opening[0] + 0.05}")
    page.wait_for_url(f"**/explore?unit={second}")
    dashboard.expect_unit(result, second)


def test_no_line_ends_between_an_amount_and_its_sign(dashboard):
    page, result = dashboard.page, lalonde_result()
    dashboard.open(result, f"explore?unit={result.units['low'].idxmin()}")
    settle(page)
    widths_that_part_them = """() => {
      const story = document.querySelector("#unit-summary p");
      const texts = document.createTreeWalker(story, NodeFilter.SHOW_TEXT), pairs = [];
      while (texts.nextNode()) {
        for (const {index} of texts.currentNode.data.matchAll(/[−+][$]/g)) {
          const pair = new Range();
          pair.setStart(texts.currentNode, index);
          pair.setEnd(texts.currentNode, index + 2);
          pairs.push(pair);
        }
      }
      return [...Array(400).keys()].filter(width => {
        story.style.width = `${300 + width}px`;
        return pairs.some(pair => pair.getBoundingClientRect().height > 25);
      });
    }"""
    assert page.evaluate(widths_that_part_them) == []
    page.add_style_tag(content=".unbroken { white-space: normal }")
    assert page.evaluate(widths_that_part_them) != []
