"""The briefing: printed from disk, and downloaded from the Share page."""

import re

import pytest
from playwright.sync_api import expect

from ahb.runs.shares import share
from tests.browser.test_runs import downloaded
from tests.report.briefed import briefing, coached, crowded


@pytest.mark.filterwarnings("ignore::ahb.MatchWarning")
def test_it_prints_on_one_page_or_when_crowded_on_two_and_makes_no_request(chromium, tmp_path):
    context, path, requests = chromium.new_context(offline=True), tmp_path / "brief.html", set()
    context.on("request", lambda sent: requests.add(sent.url))
    page, full = context.new_page(), crowded()
    cases = dict.fromkeys(full.units.index[:3], "A note that goes on and on. " * 20)
    for result, options, count in ((coached(), {}, 1), (full, {"units": cases}, 2)):
        assert len(briefing(result, tmp_path, **options)) < 50_000
        page.goto(path.as_uri())
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == count
    expect(page.locator(".case")).to_have_count(3)
    expect(page.locator("#segments")).to_be_visible()
    assert page.locator(".checks :is(.problem, .caution)").count() >= 12
    page.emulate_media(media="print")
    assert page.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth")
    context.close()
    assert requests == {path.as_uri()}


def test_the_author_prepares_it_and_a_reader_gets_it_without_records(dashboard, tmp_path):
    page, result = dashboard.page, coached()
    run = dashboard.workspace.add_fit("A study", result.fit)
    run.pin(result.fit.row_of(result.units.index[0]), "Our first saver")
    page.goto(f"/runs/{run.id}/share")
    page.get_by_label("Higher is better").check()
    expect(page.locator("#brief-download")).to_be_hidden()
    assert run.job("heterogeneity").status().state == "new"
    page.locator("#brief-prepare").click()
    plain = downloaded(page, "Download the briefing", tmp_path).read_text("utf-8")
    result.heterogeneity(better="higher")
    result.annotations = result.annotations.changed(name=run.name)
    assert plain == briefing(result, tmp_path)

    page.get_by_label("With the pinned units as cases").check()
    expect(page.locator("#brief-records")).to_be_visible()
    with_cases = downloaded(page, "Download the briefing", tmp_path).read_text("utf-8")
    assert "Our first saver" in with_cases

    page.goto(f"/runs/{share(run)}/share")
    assert downloaded(page, "Briefing", tmp_path).read_text("utf-8") == plain
