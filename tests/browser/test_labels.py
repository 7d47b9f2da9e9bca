"""Editing a finished run's labels, and the names of its imports and reruns."""

import pytest
from playwright.sync_api import expect

from ahb.runs.run import Run
from ahb.runs.shares import share
from ahb.tables.labels import with_labels
from tests.browser.client import Client
from tests.studies import mixed_table, quick_match


@pytest.mark.slow
def test_labels_are_edited_and_go_with_the_name_into_an_import_and_a_rerun(new_visitor, server):
    table = with_labels(mixed_table(60), {"y": "Weight", "age": "Age", "t=0": "Eating"})
    visitor = new_visitor(owner=False)
    page, workspace = visitor.page, visitor.workspace
    source = workspace.add_fit("Diet", quick_match(table, ["age", "score"], solver="fast").fit)

    def imported(run):
        answer = page.request.post("/api/uploads?name=file.ahb", data=run.packed().read())
        return workspace.find(Run, answer.json()["address"].split("/")[2])

    run, reader = imported(source), Client(server)
    link = f"/runs/{share(run)}"
    assert "Weight" in reader.get(f"/api{link}/exports/report.html").text
    page.goto(f"/runs/{run.id}/explore")
    expect(page.locator("#match-table")).to_contain_text("Weight")
    page.get_by_role("link", name="Edit labels").click()
    news, unsaved = page.locator("#labels-news"), page.get_by_text("Not saved yet")
    expect(visitor.field("y")).to_have_value("Weight")
    expect(unsaved).to_be_hidden()
    visitor.field("Treated: t = 1").fill("<i>Dieting</i>")
    visitor.field("y").fill("Body mass")
    visitor.field("score").fill("Age")
    visitor.field("Outcome's unit").fill("kg")
    expect(unsaved).to_be_visible()
    page.get_by_role("button", name="Save the labels").click()
    expect(news).to_contain_text("<i>Dieting</i> (against Eating) is estimated to raise Body mass")
    expect(news).to_contain_text("score is shown as “Age (score)”")
    expect(unsaved).to_be_hidden()
    visitor.field("score").fill("")
    page.keyboard.press("Enter")
    expect(news).not_to_contain_text("read alike")
    labels = {"y": "Body mass", "age": "Age", "t=1": "<i>Dieting</i>", "t=0": "Eating"}
    assert workspace.fit(run).study.roles.labels == labels
    assert workspace.fit(run).amounts.symbol == "kg"
    assert "Body mass" in reader.get(f"/api{link}/exports/report.html").text
    assert "Only the run's author" in reader.show(f"{link}/labels").text

    page.get_by_role("link", name="Explore", exact=True).click()
    expect(page.locator("#match-table")).to_contain_text("Body mass")

    run.rename("Main analysis")
    assert imported(run).name == "Main analysis (2)"
    page.get_by_role("link", name="Runs", exact=True).click()
    expect(page.get_by_role("heading", name="The effect of t on Body mass")).to_be_visible()
    run.rename("Final")
    page.get_by_role("button", name="Rerun with changes: Main analysis", exact=True).click()
    visitor.expect_check("on 2 covariates")
    visitor.say_all_came_before()
    page.get_by_role("button", name="Run the match").click()
    expect(page.get_by_role("heading", name="Final (2)")).to_be_visible()
    rerun = workspace.find(Run, page.url.split("/")[4])
    rerun.job().cancel()
    assert rerun.request.roles.labels.items() >= labels.items()
