"""From a file or an example to a result, through a real job."""

import re

import pytest
from playwright.sync_api import expect

import ahb
from ahb.tables.examples import EXAMPLES
from ahb.wording.sentences import headline_sentence, proof_sentence
from tests.invariants import checked_match


def test_a_lalonde_csv_gives_the_apis_numbers_on_hover_and_click(dashboard, tmp_path):
    page, path = dashboard.page, tmp_path / "lalonde.csv"
    ahb.load_example("lalonde_psid").to_csv(path, index=False)
    dashboard.upload(path)
    dashboard.choose("Outcome", "re78")
    dashboard.field("Its unit (optional)").fill("$")
    dashboard.expect_check("185 treated (treat = 1) and 2,490 controls (0), on 8 covariates.")
    shown = dashboard.run()

    covariates = EXAMPLES["lalonde_psid"].roles.covariates
    result = checked_match(ahb.read_table(path), "treat", "re78", covariates, outcome_unit="$")
    assert shown.effect == result.effect
    expect(page.locator("#finding")).to_have_text(headline_sentence(result.fit))
    expect(page.locator("#estimate")).to_contain_text(f"${abs(result.effect.estimate):,.0f}")
    dashboard.open_panel("Details")
    expect(page.locator("#proof")).to_have_text(proof_sentence(result.fit))
    dashboard.open_panel("Box map")

    table = result.fit.table
    x = dashboard.field("Across").input_value()
    treated = table[table["treat"] == 1][x].idxmax()
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    dashboard.hover("map", treated)
    expect(page.locator("#map .hover-box")).to_have_count(1)
    effect = result.fit.amounts(result.units["cate"][treated], signed=True)
    expect(page.locator("#map .hovertext")).to_contain_text(f"Effect {effect}")
    asked.clear()
    page.mouse.move(0, 0)
    expect(page.locator("#map .hover-box")).to_have_count(0)
    dashboard.hover("map", treated)
    assert asked == []

    dashboard.click("map", treated)
    dashboard.expect_unit(result, treated)
    page.mouse.move(0, 0)
    dashboard.hover("map", treated)
    hovered = page.locator("#map .hover-box").bounding_box()
    selected = page.locator("#map .layer-above .shapelayer path").evaluate(
        "shape => shape.getBoundingClientRect().toJSON()"
    )
    assert hovered == pytest.approx({side: selected[side] for side in hovered}, abs=3)

    # Tied at zero on both earnings with hundreds of others, and still a point of its own.
    tied = table[(table[["re74", "re75"]] == 0).all(axis=1) & (table["treat"] == 0)].index
    dashboard.click("map", tied[0])
    expect(page.locator("#unit-name")).not_to_have_text(f"Unit {treated}")
    picked = int(page.locator("#unit-name").inner_text().removeprefix("Unit "))
    assert table.loc[picked, ["re74", "re75"]].tolist() == [0, 0]
    dashboard.expect_unit(result, picked)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::ahb.MatchWarning")
def test_an_example_survives_a_reload_and_a_cancel_and_can_be_changed(dashboard, served):
    page = dashboard.page
    page.goto("/")
    with served.jobs_held():
        page.get_by_role("button", name="Lalonde job training, the experiment").click()
        expect(page.get_by_text("the work goes on")).to_be_visible()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_role("heading", name="Cancelled")).to_be_visible()
    with served.jobs_held():
        page.get_by_role("button", name="Run again").click()
        expect(page.get_by_role("heading", name="Matching")).to_be_visible()
        page.reload()
    first = dashboard.result()
    expect(page.locator("#finding")).to_have_text(headline_sentence(first.fit))
    expect(page.locator("#estimate")).to_contain_text("$")
    first_address = page.url

    page.get_by_role("button", name="Change the set-up").click()
    dashboard.expect_check("185 treated (treat = 1) and 260 controls (0), on 8 covariates.")
    page.get_by_text("As published").click()
    dashboard.choose("Estimand", "ATC")
    dashboard.choose("Solver", "fast")
    page.get_by_text("More settings").click()
    expect(dashboard.field("Holdout share")).to_have_value("0.5")
    expect(dashboard.field("Search nodes per unit")).to_be_disabled()
    dashboard.field("Largest width of age").fill("10")
    second = dashboard.run()
    assert page.url != first_address
    chosen = {"estimand": "ATC", "solver": "fast", "max_width": {"age": 10}}
    assert second.settings == ahb.settings.make_settings("published", **chosen)
    expect(page.locator("#finding")).to_have_text(headline_sentence(second.fit))
    expect(page.locator("#run-facts")).to_contain_text(re.compile("ATC.*As published.*age 10"))
    dashboard.open_panel("Group")
    expect(page.locator("#arithmetic")).to_contain_text("Difference in the box")
    expect(page.locator("#arithmetic")).not_to_contain_text("Correction")
