"""A walk through the Learn page, with its numbers checked against the package's public names."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import ahb
from ahb.amounts import Amounts
from ahb.lessons.playground import Scenario, trial
from ahb.tables.examples import EXAMPLES
from layouts.glossary import DEFINITIONS
from tests.browser.dashboard import COMPILING_MS

pytestmark = pytest.mark.filterwarnings("ignore::ahb.MatchWarning")
show, dollars = Amounts(2), Amounts(0, "$")
PLANE = ["x1", "x2"]


def expect_numbers(page, amount=show, **numbers):
    for name, value in numbers.items():
        shown = page.locator(f"#{name.replace('_', '-')}")
        # So that a sum adds up, these may be rounded either way.
        slack = 0.005 * (name in ("twins_mean", "theirs", "adjustment", "y0"))
        either = (re.escape(amount(value + way * slack)) for way in (-1, 1))
        expect(shown).to_have_text(re.compile(f"^({'|'.join(either)})$"))


def wait_for_first_answer(page):
    page.locator(".readout .number").first.wait_for(timeout=COMPILING_MS)


def slider(page, label):
    return page.get_by_role("slider", name=label, exact=True)


def objective(result, unit, gamma, rows):
    points = result.predictions[["f0", "f1", "logit"]] * [1, 1, result.fit.scale.logit_factor]
    return ((points.loc[rows] - points.loc[unit]).abs().sum(axis=1) - gamma).sum()


def test_the_problem_matching_and_bins_by_the_arrow_keys(dashboard):
    page = dashboard.page
    page.goto("/learn")
    page.locator(".term", has_text="confounder").focus()
    expect(page.locator("#definition")).to_have_text(DEFINITIONS["confounder"])
    expect(page.locator("#definition")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(page.locator("#definition")).to_be_hidden()

    for strength in (2, 2.5):
        slider(page, "Confounding").press("ArrowRight")
        table = ahb.simulate("linear", 400, confounding=strength)
        naive = table.groupby("t")["y"].mean().diff()[1]
        expect_numbers(page, naive=naive, att=table.query("t == 1")["true_effect"].mean())
    expect(page).to_have_url(re.compile(r"/learn\?confounding=2.5$"))
    page.reload()
    expect_numbers(page, naive=naive)
    expect(slider(page, "Confounding")).to_have_attribute("aria-valuetext", "2.5")

    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile("/learn/matching$"))
    table = ahb.simulate("linear", 400, confounding=1.5)
    treated, controls = table.query("t == 1"), table.query("t == 0")

    def expect_match(unit):
        distances = ((controls[PLANE] - table.loc[unit, PLANE]) ** 2).sum(axis=1)
        own, mean = table["y"][unit], controls["y"][distances.nsmallest(10).index].mean()
        expect_numbers(page, outcome=own, twins_mean=mean, difference=own - mean)

    unit = (treated["x1"] - treated["x2"]).idxmax()
    dashboard.click("twins-plot", unit)
    expect_match(unit)
    page.get_by_role("button", name="Another unit").press("Enter")
    expect_match(treated.index[treated.index > unit][0])

    page.keyboard.press("ArrowRight")
    slider(page, "Fixed width").press("ArrowLeft")
    table = ahb.simulate("steep_flat", 1000)
    result = ahb.match(table, "t", "y", ["x1"], adjust=False)
    wait_for_first_answer(page)
    bins = (table["x1"] / 0.05).astype(int)
    fixed = bins.map(table.query("t == 0")["y"].groupby(bins).mean())
    for name, filled_in in (("fixed", fixed), ("adaptive", result.units["mean_y_control"])):
        squares = (filled_in - table["true_y0"])[result.units.index] ** 2
        flat, steep = squares.groupby(table["x1"] < 0.3).mean() ** 0.5
        expect_numbers(page, **{f"{name}_steep": steep, f"{name}_flat": flat})


@pytest.mark.slow
def test_the_algorithm_plays_to_the_packages_box(dashboard):
    page, table = dashboard.page, ahb.simulate("irrelevant", 400, irrelevant=0)
    unit = table.query("t == 1").index[0]
    page.goto(f"/learn/algorithm?unit={unit}&gamma=2")
    result = ahb.match(table, "t", "y", PLANE, solver="fast", gamma=2, min_matches=10)
    line, number = result.unit(unit), page.locator("#frame-number")
    wait_for_first_answer(page)
    expect_numbers(page, f0=line["f0"], f1=line["f1"])
    frames = int(re.search(r"of (\d+)", number.inner_text())[1])

    page.get_by_role("button", name="Play").click()
    page.get_by_role("button", name="Pause").wait_for()
    expect(number).to_contain_text("3 of")
    page.get_by_role("button", name="Pause").click()
    page.wait_for_timeout(2000)
    paused_at = int(number.inner_text().split()[0])
    assert paused_at < frames
    for frame in range(paused_at + 1, frames + 1):
        page.get_by_role("button", name="Step").press("Enter")
        expect(number).to_have_text(f"{frame} of {frames}.")
    expect_numbers(page, y1=line["mean_y_treated"], y0=line["mean_y_control"], cate=line["cate"])

    exact = ahb.match(
        table,
        *("t", "y", PLANE),
        predictions=(result.predictions["f0"], result.predictions["f1"]),
        solver="exact",
        gamma=2,
        min_matches=10,
    )
    expect(page.locator("#growth-readout")).to_contain_text(show(exact.unit(unit)["objective"]))
    drawn = dashboard.plotted("growth-plot", "plot.data.find(t => t.name === 'Exact box').x")
    assert drawn[:2] == [exact.box(unit)["x1"].low, exact.box(unit)["x1"].high]
    page.get_by_role("button", name="Back").click()
    expect_numbers(page, objective=line["objective"])


def test_the_playground_a_box_by_hand_and_the_way_to_the_explorer(new_visitor):
    dashboard = new_visitor(owner=False)
    page, table = dashboard.page, ahb.simulate("linear", 200, noise=2, irrelevant=0)
    unit = ((table.query("t == 1")[PLANE] - 0.5) ** 2).sum(axis=1).idxmin()
    page.goto("/learn/playground?n=200&gamma=2")
    wait_for_first_answer(page)
    dashboard.choose("Surface", "Tilted plane")
    slider(page, "Noise").press("ArrowRight")
    result = ahb.Result(trial(Scenario("linear", 200, 2.0, 1.0, 0, 0), 2.0).fit)
    true = table.query("t == 1")["true_effect"]
    expect_numbers(page, att=true.mean(), ahb_estimate=result.effect.estimate)
    averages, units = dashboard.plotted("errors-plot", "plot.data.map(t => t.x)")
    misses = (result.compare()["estimate"] - true.mean()).abs()
    assert averages[:1] + averages[2:5] == pytest.approx(misses.tolist()[:4])
    assert units[0] == pytest.approx(np.sqrt(((result.units["cate"] - true) ** 2).mean()))

    def expect_box(x1, x2):
        inside = table["x1"].between(*x1) & table["x2"].between(*x2)
        expect_numbers(page, objective=objective(result, unit, 2, table.index[inside]))

    x1, x2 = ((table[name][unit] + np.array([-0.15, 0.15])).round(2) for name in PLANE)
    expect_box(x1, x2)
    for _ in range(5):
        slider(page, "Highest x1").press("ArrowRight")
    x1[1] += 0.05
    expect_box(x1, x2)
    expect(page.locator("#verdict")).to_contain_text("behind")

    edge = page.locator("#contest-plot .shapelayer path").first.bounding_box()
    pixels = dashboard.plotted("contest-plot", "plot._fullLayout.xaxis._m")
    x, y = edge["x"] + 12, edge["y"] + edge["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 0.2 * pixels, y, steps=4)
    page.mouse.up()
    x1[0] -= 0.2
    expect_box(x1, x2)

    page.get_by_role("button", name="Open in the explorer").click()
    opened = dashboard.result()
    expect(page.locator("#unit-name")).to_have_text(f"Unit {unit}")
    assert np.array_equal(opened.fit.table["y"], table["y"])
    assert opened.settings.gamma == 2


@pytest.mark.slow
def test_lalonde_its_placebo_and_the_hidden_confounder(dashboard):
    page, example = dashboard.page, EXAMPLES["lalonde_psid"]
    page.goto("/learn/lalonde")
    verdict = page.locator("#verdict")
    result = ahb.match(ahb.load_example("lalonde_psid"), "treat", "re78", example.roles.covariates)
    wait_for_first_answer(page)
    expect_numbers(
        page, dollars, target=example.experimental_effect, ahb_estimate=result.effect.estimate
    )
    drawn = dashboard.plotted("evidence-plot", "plot.data.filter(t => t.meta).map(t => t.x[0])")
    assert drawn == pytest.approx(result.compare()["estimate"].tolist())

    page.get_by_text("Placebo: 1975").click()
    expect_numbers(page, dollars, target=0, ahb_estimate=result.placebo("re75")["estimate"])
    expect(verdict).to_contain_text("AHB fails.")

    page.get_by_text("Hidden confounder").click()
    table = ahb.simulate("linear", 1000, confounding=2)
    blind, truth = ahb.match(table, "t", "y", ["x2"]), table.query("t == 1")["true_effect"].mean()
    expect_numbers(page, target=truth, ahb_estimate=blind.effect.estimate)
    expect(verdict).to_contain_text("0 of 6 matching methods")
    assert (blind.compare()["low"] > truth).all()
    page.keyboard.press("ArrowRight")  # among the cases, which have the focus
    expect(verdict).to_contain_text("with x1 among the covariates")
    assert abs(dashboard.amounts("#ahb-estimate")[0] - truth) < 0.3

    page.goto("/learn/nothing")
    expect(page.get_by_role("heading", name="Page not found")).to_be_visible()


def test_from_matches_to_weights_to_the_average(dashboard):
    page, table = dashboard.page, ahb.simulate("weak", 500)
    result = ahb.match(table, "t", "y", table.filter(regex="^x").columns)
    unit = result.units.index[4]
    line, matches = result.unit(unit), result.matches(unit)
    page.goto(f"/learn/average?unit={unit}")
    wait_for_first_answer(page)
    beyond = matches.distance - matches.distance.min()
    by_likeness = np.exp(-beyond / (beyond.sum() / 9))
    theirs = np.average(table.y[matches.index], weights=by_likeness)
    expect_numbers(page, own=table.y[unit], theirs=theirs, result=table.y[unit] - theirs)
    legend = page.locator("#average-plot .legendtext")
    expect(legend).to_contain_text(["Unmatched", "Matches"])

    page.get_by_text("2 Weights").click()
    sums = {"theirs": line.matched_outcome, "adjustment": line.adjustment}
    expect_numbers(page, **sums, result=line.difference)
    expect(legend).to_contain_text(["Unmatched", "Matches", "Balanced"])

    page.get_by_text("3 Average").click()
    means = result.units[["matched_outcome", "adjustment", "difference"]].mean().tolist()
    expect_numbers(page, **dict(zip(("theirs", "adjustment", "result"), means, strict=True)))
