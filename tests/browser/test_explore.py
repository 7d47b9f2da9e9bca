"""The explorer on results that the API made."""

import numpy as np
import pytest
from playwright.sync_api import expect

import ahb
from ahb.wording.sentences import risks_sentence
from tests.fit.test_storage import FORMAT_1
from tests.plots.results import CITY, awkward_result, steep_result
from tests.studies import mixed_table, quick_match


@pytest.fixture(scope="module")
def awkward():
    return awkward_result()


def test_every_way_of_selecting_moves_all_views_and_the_address(dashboard, awkward):
    page, units = dashboard.page, awkward.units
    start = units.index[5]
    dashboard.open(awkward, f"explore?unit={start}&x=joined&y=nonsense")
    dashboard.expect_unit(awkward, start)
    dashboard.open_panel("Details")
    expect(page.locator("#risks")).to_have_text(risks_sentence(awkward.fit))
    dashboard.open_panel("Box map")

    dashboard.choose("Up", CITY)
    expect(page.locator("#map .ytitle")).to_have_text(CITY)
    expect(page.locator("#map .ytick")).to_have_text(["</script>", "=1+1", "Lyon", "(missing)"])

    for panel in ("Adaptive bins", "Group", "Units"):
        dashboard.open_panel(panel)
        dashboard.expect_unit(awkward, start)
    dashboard.cell("units", 0, "name").wait_for()
    page.locator("#units .ag-header-cell[col-id=cate]").click()
    lowest = units["cate"].sort_values(kind="stable").index[0]
    expect(dashboard.cell("units", 0, "name")).to_have_text(lowest)
    dashboard.cell("units", 0, "name").press("Enter")
    dashboard.expect_unit(awkward, lowest)
    expect(page.locator("#units .is-selected [col-id=name]")).to_have_text(lowest)
    expect(dashboard.cell("units", 0, "rule")).to_have_text(str(awkward.box(lowest)))

    in_last_bar = dashboard.plotted("effects", "plot._fullData[0].customdata.at(-1)[0]")
    dashboard.click("effects", in_last_bar)
    dashboard.expect_unit(awkward, in_last_bar)
    followed = page.locator("#units .is-selected [col-id=name]")
    expect(followed).to_have_text(in_last_bar)
    expect(followed).to_be_in_viewport(ratio=0.9)

    page.go_back()
    dashboard.expect_unit(awkward, lowest)
    page.reload()
    dashboard.expect_unit(awkward, lowest)
    for panel in ("Group", "Adaptive bins", "Box map"):
        dashboard.open_panel(panel)
        dashboard.expect_unit(awkward, lowest)
    expect(dashboard.field("Up")).to_have_value(CITY)
    dashboard.choose("Across", "x.2")
    expect(page.locator("#map .xtitle")).to_have_text("x.2")
    page.go_back()
    expect(dashboard.field("Across")).to_have_value("joined")
    expect(page.locator("#map .xtitle")).to_have_text("joined")

    dashboard.open_panel("Units")
    in_lyon = (awkward.fit.table.loc[units.index, CITY] == "Lyon").sum()
    for text, count in (("nobody", 0), ("lyon", in_lyon)):
        dashboard.field("Search units").fill(text)
        expect(page.locator("#units-note")).to_have_text(f"{count} of {len(units)} units.")


@pytest.mark.parametrize("estimand", ["ATT", "ATC"])
def test_a_units_difference_and_the_headline_can_be_redone_from_the_screen(dashboard, estimand):
    page, result = dashboard.page, quick_match(mixed_table(), estimand=estimand)
    unit, sign = result.units.index[7], 1 if estimand == "ATT" else -1
    dashboard.open(result, f"explore?unit={unit}")
    names = [unit, *result.matches(unit).index, "Weighted mean"]
    expect(page.locator("#match-table tbody tr > :first-child")).to_have_text(list(map(str, names)))

    def column(rows, place):
        return np.array(dashboard.amounts(f"#match-table tr.{rows} > :nth-child({place})"))

    weights, digit = column("match", 2) / 100, 10**-result.fit.amounts.decimals
    assert weights.sum() == pytest.approx(1, abs=1e-3)
    left = [column(rows, 3) - column(rows, 4) for rows in ("chosen", "match")]
    redone = sign * (left[0][0] - weights @ left[1] / weights.sum())
    first, second, adjustment, shown = dashboard.amounts("#subtraction strong")
    assert first - second + adjustment == pytest.approx(shown)
    assert redone == pytest.approx(shown, abs=2.6 * digit)  # five rounded figures
    assert shown == pytest.approx(result.units.difference[unit], abs=digit)

    heads = page.locator("#match-table thead th").all_inner_texts()
    cells = page.locator(f"#match-table tr.match > :nth-child({heads.index('member') + 1})")
    member = result.fit.table["member"]
    differs = (member[names[1:-1]] != member[unit]).tolist()
    assert [text.endswith("*") for text in cells.all_inner_texts()] == differs

    treated, control, adjustment, effect = dashboard.amounts("#account strong")
    assert treated - control + adjustment == pytest.approx(effect)
    assert effect == pytest.approx(result.units.difference.mean(), abs=digit)
    page.locator("#match-table").get_by_role("button", name=str(names[1]), exact=True).click()
    expect(page.locator("#unit-name")).to_have_text(f"Unit {names[1]}")


def test_a_run_from_format_1_says_that_a_rerun_gives_it_matches(dashboard):
    result = ahb.load(FORMAT_1)
    dashboard.open(result, "explore?unit=009")
    dashboard.expect_unit(result, "009")
    expect(dashboard.page.get_by_text("A rerun gives each unit its closest")).to_be_visible()
    expect(dashboard.page.locator("#match-table")).to_have_count(0)


def test_a_single_covariate_a_control_on_demand_and_an_unknown_unit(dashboard):
    page, result = dashboard.page, steep_result()
    dashboard.open(result)
    expect(page.locator("#map .ytitle")).to_have_text("y")
    finder, table = dashboard.field("Go to unit"), result.fit.table
    control = table[(table["t"] == 0) & (table["x1"] > 0.5)]["y"].idxmin()  # clear of the others
    dashboard.click("map", control)
    dashboard.expect_unit(result, control)
    expect(page.locator("#unit-flags")).to_contain_text("Matched on demand")

    dashboard.open_panel("Group")
    dashboard.expect_unit(result, control)
    finder.fill("<i>nobody</i>")
    finder.press("Enter")
    expect(page.locator("#unit-summary")).to_contain_text('There is no unit "<i>nobody</i>"')
    expect(page.locator("#arithmetic")).to_be_empty()
    expect(dashboard.cells("group", "name")).to_have_count(0)
    unit = result.units.index[0]
    finder.fill(str(unit))
    finder.press("Enter")
    dashboard.expect_unit(result, unit)

    # Tab passes through a table instead of visiting each of its cells.
    dashboard.cell("group", 0, "name").focus()
    page.keyboard.press("Tab")
    assert not page.evaluate("document.activeElement.closest('#group .ag-cell') !== null")

    dashboard.open_panel("Adaptive bins")
    dashboard.expect_unit(result, unit)
    bounds = [result.box(unit)["x1"].low, result.box(unit)["x1"].high]
    left, right = dashboard.plotted("bins", f"{bounds}.map(x => plot._fullLayout.xaxis.l2p(x))")
    width = page.locator("#bins .mark.band").bounding_box()["width"]
    assert width == pytest.approx(right - left, abs=1)


def test_the_map_keeps_its_element_but_nothing_of_an_earlier_visit(dashboard, awkward):
    page, unit = dashboard.page, awkward.units.index[5]
    page.goto("/")
    page.evaluate("ahb.prepareFigures()")
    run = dashboard.workspace.add_fit("A study", awkward.fit)
    page.evaluate("address => ahb.goTo(address)", f"/runs/{run.id}/explore?x=joined")
    span = "plot._fullLayout.xaxis.range"
    whole = dashboard.plotted("map", f"(window.first = plot) && {span}")
    expect(page.locator("#map canvas")).to_have_count(0)  # of the points that started WebGL
    page.locator("#map [data-title=Zoom]").click(force=True)
    area = page.locator("#map .nsewdrag").bounding_box()
    page.mouse.move(area["x"] + 50, area["y"] + 50)
    page.mouse.down()
    page.mouse.move(area["x"] + 150, area["y"] + 150, steps=3)
    page.mouse.up()
    page.wait_for_function(f"first._fullLayout.xaxis.range[1] < {whole[1]}")

    page.get_by_role("link", name="Edit labels").click()
    expect(page.locator("#map")).to_have_count(0)
    page.get_by_role("link", name="Explore", exact=True).click()
    now = dashboard.plotted("map", f"[plot === first, plot.layout.dragmode, {span}]")
    assert now == [True, False, whole]
    page.evaluate("unit => ahb.setView({unit})", unit)
    dashboard.expect_unit(awkward, unit)
