"""The Compare tab, for the run's owner and for the reader of a shared link."""

import pytest
from playwright.sync_api import expect

import ahb
from ahb.runs.shares import share
from tests.browser.dashboard import COMPILING_MS
from tests.invariants import checked_match


def test_the_comparison_starts_for_the_owner_and_follows_the_selected_unit(new_visitor, workspace):
    table = ahb.load_example("lalonde_nsw")
    guess, covariates = table["re75"], ["age", "education", "married", "re75"]
    result = checked_match(
        table, "treat", "re78", covariates, predictions=(guess, guess), solver="fast"
    )
    run = workspace.add_fit("Training", result.fit)
    unit, other = result.units.index[[7, 20]]

    reader = new_visitor(owner=False).page
    reader.goto(f"/runs/{share(run)}/compare")
    expect(reader.locator("#comparison-card")).to_contain_text("only the run's owner can start it")
    expect(reader.locator("#comparison-card").get_by_role("button")).to_have_count(0)
    expect(reader.locator("#matches")).to_be_visible()
    assert run.job("comparison").status().state == "new" and run.id not in reader.content()

    dashboard = new_visitor()
    page, show, methods = dashboard.page, result.fit.amounts, result.compare()
    page.goto(f"/runs/{run.id}/compare?unit={unit}")
    page.locator("#methods").wait_for(timeout=COMPILING_MS)
    cells = {
        1: methods["label"].tolist(),
        2: [show(estimate, signed=True) for estimate in methods["estimate"]],
        3: list(map(show.interval, methods["low"], methods["high"])),
        5: [f"{kept} of 185" for kept in methods["units_kept"]],
        7: [f"{worst:.2f}" for worst in methods["worst_smd"]],
    }
    for place, texts in cells.items():
        expect(page.locator(f"#methods tbody tr > :nth-child({place})")).to_contain_text(texts)
    expect(page.locator("#forest .legendtext")).to_have_text("Experiment: 1,794")
    kept = [method["estimate"] for method in run.annotations.comparison]
    assert kept == pytest.approx(methods["estimate"].tolist())

    def expect_matches_of(label):
        matches = result.compare_unit(label)
        names = matches.values.index.get_level_values("unit").astype(str).tolist()
        expect(page.locator("#matches a")).to_have_text(names)
        heads = page.locator("#matches thead th").all_inner_texts()[4:]
        marked = page.locator("#matches tbody tr").evaluate_all(
            "rows => rows.map(r => [...r.cells].slice(4).map(c => c.innerText.endsWith('*')))"
        )
        differs = matches.differs.rename(columns=result.fit.study.roles.label)
        assert marked == differs[heads].to_numpy().tolist()
        heaviest = page.locator("#matches tbody tr").nth(1)
        expect(heaviest).to_contain_text(f"{result.matches(label).weight.iloc[0]:.2%}")
        expect(page.locator("#compared-sum")).to_contain_text(
            f"= {show(result.unit(label).difference)}"
        )

    expect_matches_of(unit)
    finder = dashboard.field("Go to unit")
    finder.fill("<i>nobody</i>")
    finder.press("Enter")
    expect(page.locator("#matches-holder")).to_contain_text('There is no unit "<i>nobody</i>"')
    finder.fill(str(other))
    finder.press("Enter")
    expect_matches_of(other)
    page.get_by_role("navigation", name="This run").get_by_role("link", name="Explore").click()
    expect(page.locator("#unit-name")).to_have_text(f"Unit {other}")
