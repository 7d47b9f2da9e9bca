"""Brushing, filtering, stepping, pinning and downloading in the explorer."""

import json
import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from ahb.runs.run import Run
from ahb.runs.shares import share
from tests.plots.results import CITY, awkward_result, steep_result

_CORNERS = """([id, corners]) => {
  const plot = document.querySelector(`#${id} .js-plotly-plot`);
  plot.scrollIntoView({block: "center"});
  const {x, y} = plot.getBoundingClientRect(), {xaxis, yaxis} = plot._fullLayout;
  const pixel = (axis, value) => axis._offset + axis.l2p(value);
  return corners.map(([a, b]) => [x + pixel(xaxis, a), y + pixel(yaxis, b)]);
}"""
_FITTED = """id => {
  const plot = document.querySelector(`#${id} .js-plotly-plot`);
  return !ahb.adapter.hasOtherSize(plot, plot.getBoundingClientRect());
}"""


def brush(page, plot_id, *corners):
    page.locator(f"#{plot_id} .nsewdrag").first.wait_for()
    expect(page.locator("#selection .waiting, .bench[aria-busy=true]")).to_have_count(0)
    page.wait_for_function(_FITTED, arg=plot_id)
    start, end = page.evaluate(_CORNERS, [plot_id, corners])
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def middle_of_a_gap(values, near):
    """Where a brush's edge can be a pixel off and still take the same rows."""
    close = values[(values - near).abs() < (values.max() - values.min()) / 8].sort_values()
    gaps = close.diff()
    return close[gaps.idxmax()] - gaps.max() / 2


def test_a_brush_selects_in_every_view_and_outcomes_get_counts_only(dashboard):
    page, result = dashboard.page, steep_result()
    table, show = result.fit.table, result.fit.amounts
    dashboard.open(result)
    unit = page.locator("#unit-name").inner_text()
    low, high = (middle_of_a_gap(table["x1"], near) for near in (0.4, 0.8))
    brush(page, "map", (low, 5), (high, 5))
    inside = table["x1"].between(low, high)
    part = result.subgroup(inside, chosen_on="x1")
    expect(page.locator("#selection-count")).to_have_text(f"Selection: {part['units']} treated")
    effect = f"{show(part['estimate'], signed=True)} ({show.interval(part['low'], part['high'])})"
    expect(page.locator("#selection-effect")).to_have_text(effect)
    expect(page.locator("#whole-effect")).to_contain_text(show(result.effect.estimate, signed=True))
    expect(page.locator("#unit-name")).to_have_text(unit)
    for panel, plot in (("Box map", "map"), ("Adaptive bins", "bins")):
        dashboard.open_panel(panel)
        expect(page.locator(f"#{plot} .legend")).to_contain_text("Not selected")
        assert dashboard.plotted(plot, "plot._fullData[0].x.length") == (~inside).sum()

    ends = [middle_of_a_gap(table["y"], near) for near in (5, 11)]
    brush(page, "bins", (0.6, ends[0]), (0.6, ends[1]))
    expect(page.locator("#selection-effect")).to_have_text("Counts only")
    expect(page.locator("#selection-note")).to_contain_text('"y" is the outcome')
    count = (inside & table["y"].between(*ends) & (table["t"] == 1)).sum()
    expect(page.locator("#selection-count")).to_have_text(f"Selection: {count} treated")
    page.go_back()
    expect(page.locator("#selection-effect")).to_have_text(effect)

    dashboard.open_panel("Units")
    expect(page.locator("#units-note")).to_contain_text(f"{part['units']} of {len(result.units)}")
    brush(page, "effects", *((cate, 1) for cate in result.units["cate"].quantile([0.05, 0.95])))
    expect(page.locator("#selection-note")).to_contain_text("chosen on estimated effects")
    page.locator(".chip", has_text="Effect").press("Enter")
    expect(page.locator("#selection-effect")).to_have_text(effect)
    page.get_by_role("button", name="Clear selection").click()
    expect(page.locator("#units-note")).to_have_text(f"{len(result.units)} units.")
    dashboard.open_panel("Covariates")
    start, length = table["x1"].min(), table["x1"].max() - table["x1"].min()
    brush(page, "dimensions", *(((end - start) / length, -0.1) for end in (low, high)))
    expect(page.locator("#selection-effect")).to_have_text(effect)


def test_keys_step_through_a_filtered_table_but_not_while_typing(dashboard):
    page, result = dashboard.page, awkward_result()
    table, name = result.fit.table, page.locator("#unit-name")
    where = json.dumps([{"column": CITY, "levels": ["</script>", "Lyon"]}])
    dashboard.open(
        result, f"explore?{urlencode({'where': where, 'unit': 'nobody', 'panel': 'units'})}"
    )
    expect(page.locator(".chip")).to_have_text(f"{CITY} is </script> or Lyon")
    dashboard.choose("Filter by", "age")
    for text, fault in (("old", re.compile('"old" cannot bound "age"')), ("30", "")):
        dashboard.field("From").fill(text)
        dashboard.field("From").press("Enter")
        expect(page.locator("#filter-fault")).to_have_text(fault)
    inside = table[CITY].isin(["</script>", "Lyon"]) & (table["age"] >= 30)
    part = result.subgroup(inside, chosen_on=[CITY, "age"])
    expect(page.locator("#selection-effect")).to_contain_text(
        f"{100 * part['estimate']:+.1f} points"
    )
    expect(page.locator("#units-note")).to_have_text(f"{inside.sum()} of 300 units.")

    page.locator("#units .ag-header-cell[col-id=cate]").click()
    order = result.units["cate"][inside].sort_values(kind="stable")
    expect(dashboard.cell("units", 0, "name")).to_have_text(order.index[0])
    for key in "jjjjk":
        page.keyboard.press(key)
    dashboard.field("Go to unit").press_sequentially("jp")
    page.get_by_role("button", name="Previous unit").press("ArrowLeft")
    page.get_by_role("button", name="Jump to").click()
    page.get_by_role("menuitem", name="Largest").click()
    expect(name).to_have_text(f"Unit {order.idxmax()}")
    page.go_back()
    dashboard.expect_unit(result, order.index[1])
    expect(page.locator("#pins")).to_contain_text("No unit is pinned")


def test_a_controls_boxes_its_pin_and_its_figures(dashboard, new_visitor):
    page, result = dashboard.page, steep_result()
    control, show = result.weights[result.fit.table["t"] == 0].idxmax(), result.fit.amounts
    dashboard.open(result, f"explore?unit={control}&panel=group&where=[")
    expect(page.locator("#selection")).to_contain_text("damaged. All units are shown.")
    expect(page.locator("#served-fold")).to_be_visible()
    page.get_by_text("Units that this one serves as a match").press("Enter")
    served = result.serves(control).query("match_weight > 0")["match_weight"]
    served = served.sort_values(ascending=False, kind="stable")
    expect(page.locator("#served-note")).to_contain_text(
        f"is a match in {len(served)} of them. Its weight as a match in the average is "
        f"{served.sum():.4g} in all"
    )
    expect(dashboard.cell("served", 0, "weight")).to_have_text(f"{served.iloc[0]:.2%}")
    page.keyboard.press("p")
    note = "<b>jumps</b> & keeps"
    dashboard.open_panel("Pins")
    page.get_by_label(f"Note on unit {control}").fill(note)
    dashboard.open_panel("Group")
    dashboard.cell("served", 0, "name").click()
    dashboard.expect_unit(result, unit := served.index[0])
    page.get_by_role("button", name="Pin", exact=True).click()
    dashboard.open_panel("Pins")
    effects = [
        show(result.unit(each)[name], signed=True)
        for name in ("difference", "cate")
        for each in (control, unit)
    ]
    expect(page.locator("#pins strong")).to_have_text(effects)
    expect(page.get_by_label(f"Note on unit {control}")).to_have_value(note)
    page.get_by_role("button", name=f"Unpin unit {unit}").click()
    expect(page.locator("#pins strong")).to_have_text(effects[::2])
    expect(page.locator("#pins li")).to_contain_text(list(map(str, result.matches(control).index)))
    run = dashboard.workspace.find(Run, page.url.split("/")[-2])
    assert run.annotations.pins == [{"row": result.fit.row_of(control), "note": note}]

    def download(figure, kind):
        with page.expect_download() as saved:
            page.get_by_role("button", name=f"Download the {figure} as {kind}").click()
        return saved.value.path().read_bytes()

    for panel, figure in (("Adaptive bins", "adaptive bins"), ("Units", "unit effects")):
        dashboard.open_panel(panel)
        dashboard.expect_unit(result, unit)
        assert f">Unit {unit}".encode() in download(figure, "SVG")
    dashboard.open_panel("Box map")
    dashboard.expect_unit(result, unit)
    assert download("box map", "PNG").startswith(b"\x89PNG")

    reader = new_visitor(owner=False).page
    reader.goto(address := f"/runs/{share(run)}/explore")
    reader.get_by_role("tab", name="Pins").click()
    expect(reader.locator("#pins .note")).to_have_text(note)
    expect(reader.locator("#pin, #pins textarea, [data-unpin]").filter(visible=True)).to_have_count(
        0
    )
    assert not reader.request.post(f"{address}/pins.json", form={"unit": str(unit)}).ok
    assert len(run.annotations.pins) == 1
