"""The explorer on results that the API made."""

import pytest
from playwright.sync_api import expect

from ahb.wording.sentences import risks_sentence
from tests.plots.results import CITY, awkward_result, steep_result


@pytest.fixture(scope="module")
def awkward():
    return awkward_result()


def test_every_way_of_selecting_moves_all_views_and_the_address(dashboard, awkward):
    page, units = dashboard.page, awkward.units
    start = units.index[5]
    dashboard.open(awkward, f"explore?unit={start}&x=joined&y=nonsense")
    dashboard.expect_unit(awkward, start)
    expect(page.locator("#risks")).to_have_text(risks_sentence(awkward.effect))

    dashboard.choose("Up", CITY)
    expect(page.locator("#map .ytitle")).to_have_text(CITY)
    expect(page.locator("#map .ytick")).to_have_text(["</script>", "=1+1", "Lyon", "(missing)"])

    dashboard.cell("units", 0, "name").wait_for()
    page.locator("#units .ag-header-cell[col-id=cate]").click()
    lowest = units["cate"].sort_values(kind="stable").index[0]
    expect(dashboard.cell("units", 0, "name")).to_have_text(lowest)
    dashboard.cell("units", 0, "name").press("Enter")
    dashboard.expect_unit(awkward, lowest)
    expect(page.locator("#units .is-selected [col-id=name]")).to_have_text(lowest)

    in_last_bar = dashboard.plotted("effects", "plot._fullData[0].customdata.at(-1)[0]")
    dashboard.click("effects", in_last_bar)
    dashboard.expect_unit(awkward, in_last_bar)

    page.go_back()
    dashboard.expect_unit(awkward, lowest)
    page.reload()
    dashboard.expect_unit(awkward, lowest)
    expect(dashboard.field("Up")).to_have_value(CITY)
    dashboard.choose("Across", "x.2")
    expect(page.locator("#map .xtitle")).to_have_text("x.2")
    page.go_back()
    expect(dashboard.field("Across")).to_have_value("joined")
    expect(page.locator("#map .xtitle")).to_have_text("joined")

    in_lyon = (awkward.fit.table.loc[units.index, CITY] == "Lyon").sum()
    for text, count in (("nobody", 0), ("lyon", in_lyon)):
        dashboard.field("Search units").fill(text)
        expect(page.locator("#units-note")).to_have_text(f"{count} of {len(units)} units.")


def test_a_single_covariate_a_control_on_demand_and_an_unknown_unit(dashboard):
    page, result = dashboard.page, steep_result()
    dashboard.open(result)
    expect(page.locator("#map .ytitle")).to_have_text("y")
    finder, table = dashboard.field("Go to unit"), result.fit.table
    control = table[(table["t"] == 0) & (table["x1"] > 0.5)]["y"].idxmin()  # clear of the others
    dashboard.click("map", control)
    dashboard.expect_unit(result, control)
    expect(page.locator("#unit-flags")).to_contain_text("found on demand")

    finder.fill("<i>nobody</i>")
    finder.press("Enter")
    expect(page.locator("#unit-summary")).to_contain_text('There is no unit "<i>nobody</i>"')
    expect(page.locator("#arithmetic")).to_be_empty()
    expect(dashboard.cells("group", "name")).to_have_count(0)
    unit = result.units.index[0]
    finder.fill(str(unit))
    finder.press("Enter")
    dashboard.expect_unit(result, unit)
    bounds = [result.box(unit)["x1"].low, result.box(unit)["x1"].high]
    left, right = dashboard.plotted("bins", f"{bounds}.map(x => plot._fullLayout.xaxis.l2p(x))")
    width = page.locator("#bins .mark.band").bounding_box()["width"]
    assert width == pytest.approx(right - left, abs=1)

    # Tab passes through a table instead of visiting each of its cells.
    dashboard.cell("group", 0, "name").focus()
    page.keyboard.press("Tab")
    assert not page.evaluate("document.activeElement.closest('#group .ag-cell') !== null")
