"""The Subgroups tab searches by itself, shows Python's answer, and keeps a reader to reading."""

from playwright.sync_api import expect

from ahb.runs.shares import share
from ahb.wording import heterogeneity as words
from tests.for_whom.planted_effect import planted_result


def test_the_owner_gets_the_answer_and_a_reader_sees_it(dashboard, new_visitor):
    result, page, reader = planted_result(), dashboard.page, new_visitor(owner=False).page
    fit, found = result.fit, result.annotations.heterogeneity
    run = dashboard.workspace.add_fit("A study", fit)
    reader.goto(f"/runs/{share(run)}/subgroups")
    expect(reader.locator("#differ-card")).to_contain_text("only the run's owner can start it")
    assert run.job("heterogeneity").status().state == "new"

    page.goto(f"/runs/{run.id}/explore?panel=units")
    expect(page.locator("#effects-notes")).to_contain_text(words.spread_text(None))
    page.locator("#spread-link").click()
    expect(page.locator("#differ-answer")).to_have_text(words.short_answer(found))
    expect(page.locator("#run-doubts")).to_contain_text("Open Diagnostics")
    segments = result.heterogeneity().segments
    expect(page.locator("#modifiers tbody th").first).to_have_text("Income")
    expect(page.locator("#segments a")).to_have_text(segments["rule"].tolist())
    effects = [fit.amounts(each, signed=True) for each in segments["estimate"]]
    expect(page.locator("#segments td:nth-child(3)")).to_have_text(effects)
    expect(page.locator("#forest-chance")).to_contain_text("the search of all covariates")
    assert len(dashboard.plotted("modifiers-plot", "plot.data[1].y")) == 4

    expect(page.locator("#better-choice input:checked, #targeting-plot")).to_have_count(0)
    page.get_by_label("Higher is worse").check()
    expect(page.locator("#targeting-text")).to_have_text(words.targeting_text(fit, found, "lower"))
    reader.reload()
    expect(reader.get_by_label("Higher is worse")).to_be_checked()
    reader.get_by_label("Higher is better").check()
    expect(reader.locator("#targeting-text")).to_contain_text("a gain is a higher value")
    assert run.annotations.better == "lower"

    page.locator("#segments a").last.click()
    count = segments["units"].iloc[-1]
    expect(page.locator("#selection-count")).to_have_text(f"Selection: {count} treated")
    expect(page.locator("#selection-note")).to_contain_text(f"other half gives {effects[-1]}")
    expect(page.locator("#units-note")).to_contain_text(str(count))
    expect(page.locator("#effects-notes")).to_contain_text(words.spread_text(found))
