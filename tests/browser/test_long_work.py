"""Work that is too long for a request."""

import errno
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import ahb
from ahb.runs.refusals import lack_of_space
from ahb.runs.run import Run

pytestmark = pytest.mark.slow


def test_a_large_table_is_written_by_a_job_and_arrives_by_itself(dashboard):
    page, table = dashboard.page, ahb.simulate("linear", 300)
    extra = pd.DataFrame(np.full((len(table), 600), np.nan)).add_prefix("blank")
    dashboard.open(ahb.match(table.join(extra), "t", "y", ["x1"], solver="fast", n_jobs=1), "share")
    with page.expect_download() as download:
        page.get_by_label("Rows with weights: Excel").click()
    expect(page.locator("#download-job")).to_be_hidden()
    [kept] = dashboard.workspace.root.glob(f"runs/{page.url.split('/')[-2]}/jobs/export/*.download")
    assert kept.read_bytes() == download.value.path().read_bytes()
    assert download.value.suggested_filename == "A-study-rows.xlsx"
    assert np.array_equal(
        pd.read_excel(download.value.path(), engine="openpyxl")["x1"], table["x1"]
    )
    expect(page.locator("#brief-download")).to_be_hidden()


def test_a_second_download_does_not_lose_the_first_nor_does_a_full_disk(dashboard, served):
    page, table, names = dashboard.page, ahb.simulate("linear", 500), []
    extra = pd.DataFrame(np.full((len(table), 300), np.nan)).add_prefix("blank")
    dashboard.open(ahb.match(table.join(extra), "t", "y", ["x1"], solver="fast", n_jobs=1), "share")
    page.on("download", lambda download: names.append(download.suggested_filename))
    rows = page.get_by_label("Rows with weights: Excel")
    with page.expect_download(lambda _: len(names) == 2), served.jobs_held():
        rows.click()
        expect(page.locator("#download-job .check-progress")).to_be_visible()
        with page.expect_response(lambda answer: answer.status == 202):
            page.get_by_label("Units and their groups: Excel").click()
    assert names == ["A-study-groups.xlsx", "A-study-rows.xlsx"]

    job = dashboard.workspace.find(Run, page.url.split("/")[-2]).job("export")
    for written in job.folder.glob("*.download"):
        written.unlink()
    job.end("failed", lack_of_space(OSError(errno.ENOSPC, "No space left on device")))
    with page.expect_download():
        rows.click()
    assert names[-1] == "A-study-rows.xlsx" and not list(job.folder.glob("*.download"))


def test_a_large_selection_that_is_matched_again_is_estimated_by_a_job(dashboard, served):
    page, table = dashboard.page, ahb.simulate("linear", 110_000)
    table = table[(table["t"] == 0) | (table.index < 400)]
    result = ahb.match(table, "t", "y", ["x1", "x2"], solver="fast", n_jobs=1)
    asked = {"panel": "details", "where": '[{"column":"x3","low":"0.1"}]'}
    with served.jobs_held():
        dashboard.open(result, f"explore?{urlencode(asked)}")
        expect(page.locator("#selection .chip")).to_contain_text("0.1")
        expect(page.locator("#selection-job").get_by_role("button", name="Cancel")).to_be_visible()
    part = result.subgroup(table["x3"] >= 0.1, chosen_on="x3")
    shown = page.locator("#selection-effect")
    expect(shown).to_contain_text(result.fit.amounts(part["estimate"], signed=True))
    expect(shown).to_contain_text(result.fit.amounts.interval(part["low"], part["high"]))
    expect(page.locator("#selection-job")).to_be_hidden()
