"""A download that is too long for a request."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import ahb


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
    assert np.array_equal(pd.read_excel(download.value.path())["x1"], table["x1"])
    expect(page.locator("#brief-download")).to_be_hidden()
