"""The report, opened from disk."""

import pytest
from playwright.sync_api import expect

from ahb.wording.sentences import headline_sentence
from tests.report.planted import CITY, COVARIATES, planted_result
from tests.wording.followed import followed_result, told, with_censored_match

_POINT_ON_SCREEN = """(name) => {
    const plot = document.getElementById("plot-map"), { xaxis, yaxis } = plot._fullLayout;
    plot.scrollIntoView();
    const trace = plot.data[1], { left, top } = plot.getBoundingClientRect();
    const k = trace.customdata.findIndex((row) => study.cells[row][0] === name);
    const pixel = (axis, value) => axis._offset + axis.l2p(value);
    return [left + pixel(xaxis, trace.x[k]), top + pixel(yaxis, trace.y[k])];
}"""
_ALL_GROUPS = """() => Object.fromEntries(study.focal.map((row, box) =>
    [study.cells[row][0], membersOf(box).map((member) => study.cells[member][0])]))"""


@pytest.fixture
def opened(chromium, tmp_path):
    """Opens a result's report. It must end with no message, no dialog and no other request."""
    context, path, faults = chromium.new_context(offline=True), tmp_path / "report.html", []
    context.on("console", lambda message: faults.append(message.text))
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    context.on("request", lambda sent: sent.url == path.as_uri() or faults.append(sent.url))

    def open_report(result, **options):
        result.report(path, **options)
        page = context.new_page()
        page.goto(path.as_uri())
        return page

    yield open_report
    context.close()
    assert faults == []


def listed(card):
    return card.locator(".group tbody td:first-child").all_inner_texts()


def matched(card):
    return card.locator(".matches tbody td:first-child").all_inner_texts()


def test_the_numbers_are_the_results_and_text_stays_text(opened):
    result = planted_result()
    unit, show, note = result.units.index[5], result.fit.amounts, "<img src=x> </script>"
    result.compare(["naive", "prognostic"])
    page = opened(result, units={unit: note}, title=note, groups=True)
    expect(page.locator("h1")).to_have_text(note)
    expect(page.locator(".lead")).to_have_text(headline_sentence(result.fit))
    expect(page.locator("#estimate")).to_have_text(show(result.effect.estimate, signed=True))
    age, cells = result.balance().loc["age"], page.locator("#table-one tr:has-text('age, mean') td")
    statistics = ("mean_treated", "mean_control", "smd")
    numbers = [age[f"{name}_{stage}"] for stage in ("before", "after") for name in statistics]
    shown = [float(text.split()[0].replace("−", "-")) for text in cells.all_inner_texts()]
    assert shown == pytest.approx(numbers, abs=0.051)
    expect(page.locator(".plot.js-plotly-plot")).to_have_count(5)
    expect(page.locator("#plot-balance")).to_contain_text(CITY)
    expect(page.locator("blockquote")).to_have_text(note)
    assert sorted(listed(page.locator(".card"))) == sorted(result.group(unit).index)
    assert matched(page.locator(".card")) == [unit, *result.matches(unit).index, "Weighted mean"]
    assert page.locator("main img").count() == 0
    with page.expect_download() as saved:
        page.locator("#plot-balance [data-title='Download as SVG']").dispatch_event("click")
    assert saved.value.path().read_text("utf-8").startswith("<svg")


def test_a_chosen_and_a_picked_unit_show_their_censored_matches(opened):
    result = followed_result()
    unit = with_censored_match(result)
    matches, page = result.matches(unit), opened(result, units=[unit], all_units=True)
    page.locator("#unit").fill(str(unit))
    page.locator("#unit").press("Enter")
    for card in (page.locator("#groups"), page.locator("#picked")):
        expect(card.locator(".match td:nth-child(3)")).to_have_text(list(map(told, matches.index)))
        counted = list(map(result.fit.outcome_amounts, matches["counts_as"]))
        expect(card.locator(".match td:nth-child(4)")).to_have_text(counted)
        expect(card.locator(".counting")).to_contain_text("A censored unit counts as")
        expect(card.locator(".sampling")).to_contain_text(str(result.fit.table["wt"][unit]))
    crossed = "document.getElementById('plot-map').data.at(-2).hovertext"
    censored = matches.index[matches["status"] == "censored"]
    assert all(told(k) in text for k, text in zip(censored, page.evaluate(crossed), strict=True))


def test_hovering_and_picking_give_the_results_groups(opened):
    result = planted_result()
    page, show = opened(result, all_units=True), result.fit.amounts
    groups = {unit: result.group(unit).index.tolist() for unit in result.units.index}
    assert page.evaluate(_ALL_GROUPS) == groups

    card, typed = page.locator("#picked"), result.units.index[3]
    page.select_option("#across", str(COVARIATES.index("debt")))
    page.select_option("#up", str(COVARIATES.index(CITY)))
    page.fill("#unit", typed)
    page.press("#unit", "Enter")
    expect(card.locator("h3")).to_contain_text(typed)
    expect(card.locator(".rule li")).to_have_text(result.box(typed).rule)
    assert listed(card)[0] == typed and sorted(listed(card)) == sorted(groups[typed])
    assert matched(card) == [typed, *result.matches(typed).index, "Weighted mean"]
    difference = show(result.units.loc[typed, "difference"])
    expect(card.locator(".subtraction td").last).to_have_text(difference)

    pointed = result.fit.table.loc[result.units.index, "debt"].idxmax()
    effect = show(result.units.loc[pointed, "cate"], signed=True)
    spot = page.evaluate(_POINT_ON_SCREEN, pointed)
    page.mouse.move(*spot)
    expect(page.locator("#plot-map .hovertext")).to_contain_text(f"Unit {pointed}")
    expect(page.locator("#plot-map .hovertext")).to_contain_text(CITY)
    expect(page.locator(".hover-box").first).to_be_visible()
    page.mouse.click(*spot)
    expect(card.locator("h3")).to_contain_text(pointed)
    expect(card.locator(".sum tr").last).to_contain_text(effect.lstrip("+"))

    control = next(unit for unit in groups[typed] if unit not in groups)
    page.fill("#unit", control)
    page.press("#unit", "Enter")
    served = sum(control in group for group in groups.values())
    expect(page.locator("#serves")).to_contain_text(f"hold it: {served}.")
    page.fill("#unit", "nobody")
    page.press("#unit", "Enter")
    expect(page.locator("#unit-problem")).to_contain_text("nobody")
