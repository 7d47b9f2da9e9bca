"""The Runs page, the downloads and a share link, in browsers that are not the owner."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import ahb
from ahb.runs.run import Run
from ahb.runs.upload import Upload
from tests.browser.dashboard import PATIENCE_MS
from tests.studies import mixed_table, quick_match

SAVED = Path(__file__).parents[1] / "fit" / "format-1.ahb"


def own_run(visitor):
    """Sent with the browser's cookie, which spares drawing the explorer."""
    answer = visitor.page.request.post("/api/uploads?name=pilot.ahb", data=SAVED.read_bytes())
    return visitor.workspace.find(Run, answer.json()["address"].split("/")[2])


def downloaded(page, name, folder):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).press("Enter")
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_imported_runs_are_compared_renamed_set_up_again_and_deleted(new_visitor, tmp_path):
    visitor, fit = new_visitor(owner=False), ahb.load(SAVED).fit
    page, other = visitor.page, tmp_path / "unadjusted.ahb"
    ahb.Result(replace(fit, settings=replace(fit.settings, adjust=False))).save(other)
    page.goto("/runs")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    own_run(visitor)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Import an .ahb file").press("Enter")
    chooser.value.set_files(other)
    expect(page).to_have_url(re.compile("/runs/[0-9a-f]{32}/explore"))
    run = visitor.workspace.find(Run, page.url.split("/")[4])
    page.go_back()
    expect(page.locator(".run-rows .note").first).to_have_text("Correct what still differs: off")
    steps = fit.steps
    plotted = visitor.plotted("runs-plot-0", "plot._fullData[0].x")
    assert plotted == [steps["boxes"].estimate, steps["balanced"].estimate]
    page.locator("#runs-plot-0").hover()
    with page.expect_download() as figure:
        page.get_by_role("button", name="Download plot as an SVG").click()
    assert "unadjusted" in figure.value.path().read_text()

    page.get_by_role("button", name="Rename: unadjusted").press("Enter")
    visitor.field("Name").fill("<i>Raw</i>")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="<i>Raw</i>")).to_be_visible()
    page.get_by_role("button", name="Rerun with changes: <i>Raw</i>").click()
    visitor.expect_check("on 5 covariates")
    expect(page.locator("#reading-notes")).to_contain_text("author's own predictions")
    upload = visitor.workspace.find(Upload, page.url.split("/")[-1])

    page.get_by_role("link", name="Runs", exact=True).click()
    page.get_by_role("button", name="Delete: <i>Raw</i>").click()
    page.get_by_role("button", name="Cancel", exact=True).click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert run.finished
    page.get_by_role("button", name="Delete: <i>Raw</i>").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.locator(".run-rows > li")).to_have_count(1)
    assert not run.folder.exists() and not upload.folder.exists()


def test_a_run_is_downloaded_shared_revoked_and_found_by_the_owner(new_visitor, served, tmp_path):
    author, other = new_visitor(owner=False), new_visitor(owner=False).page
    page, run = author.page, own_run(author)
    run.rename("Étude 1")
    run.annotate("pins", [{"row": 1, "note": "Quagga"}])
    page.goto(f"/runs/{run.id}/share")
    report = downloaded(page, "Download the report", tmp_path)
    assert report.name == "Étude-1-report.html" and "Quagga" not in report.read_text("utf-8")
    page.get_by_label("With pinned units", exact=True).check()
    expect(page.get_by_text("This report holds people's records")).to_be_visible()
    assert "Quagga" in downloaded(page, "Download the report", tmp_path).read_text("utf-8")
    saved = ahb.load(downloaded(page, "The saved run", tmp_path))
    assert (saved.effect, saved.annotations) == (ahb.load(SAVED).effect, run.annotations)
    assert len(pd.read_csv(downloaded(page, "Unit effects: CSV", tmp_path))) == len(saved.units)

    other.goto(page.url)
    expect(other.get_by_role("alert")).to_contain_text("no such run")
    page.get_by_role("button", name="Create a link").press("Enter")
    expect(page.get_by_role("button", name="Revoke")).to_be_focused()
    other.goto(author.field("The link").input_value())
    expect(other.locator("#unit-name")).to_contain_text("Unit")
    expect(other.get_by_text("Shared with you, read-only")).to_be_visible()
    other.get_by_role("link", name="Share and export").click()
    expect(other.locator("a.download")).to_have_text(["HTML", "HTML", "Python"])
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Create a link")).to_be_visible()
    other.get_by_role("link", name="Explore", exact=True).click()
    expect(other.get_by_role("alert")).to_contain_text("no such run")

    other.goto(served.owner_link, wait_until="commit")
    other.get_by_role("link", name="Runs", exact=True).click()
    expect(other).to_have_url(f"{served.address}/runs")
    expect(other.locator(".run-rows > li", has_text="Étude 1")).to_contain_text("another browser")


@pytest.mark.slow
def test_a_note_that_cannot_be_saved_says_why_stays_and_is_saved_later(chromium, served, workspace):
    run = workspace.add_fit("A study", quick_match(mixed_table(60), ["age"]).fit)
    run.pin(int(workspace.fit(run).focal[0]), "Old")
    # A file in the way of the folder fails every write, for root too.
    attachments, aside = run.folder / "attachments", run.folder / "aside"
    with chromium.new_page(base_url=served.address) as page:
        page.request.post("/owner", form={"token": served.owner_token}, max_redirects=0)
        page.goto(f"/runs/{run.id}/explore?panel=pins")
        (note := page.locator("#pins textarea")).wait_for(timeout=PATIENCE_MS)
        attachments.rename(aside)
        attachments.touch()
        note.fill("New")
        status = page.locator("#pins-status")
        expect(status).to_contain_text("not saved yet. The workspace could not be read or written")
        page.context.set_offline(True)
        expect(page.locator("#connection")).to_contain_text("The server cannot be reached")
        attachments.unlink()
        aside.rename(attachments)
        page.context.set_offline(False)
        expect(status).to_have_text("Note saved.")
    assert list(run.annotations.notes.values()) == ["New"]
