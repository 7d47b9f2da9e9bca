"""Table 1 and the whole Love plot in the dashboard and the report, and the files for a paper."""

from functools import cache

import docx
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from layouts.diagnostics import table_one
from tests.browser.test_runs import downloaded
from tests.invariants import checked_match

NAMES = [f"x{k}" for k in range(table_one._COVARIATES_A_PAGE + 2)]


@cache
def wide_result():
    draw = np.random.default_rng(0)
    table = pd.DataFrame(draw.normal(size=(160, len(NAMES))), columns=NAMES)
    table["x1"] = ["Atlantis"] * 3 + ["Ayr", "Bath", "Cork"] * 52 + ["Ayr"]
    table["t"], table["y"] = draw.random(160) < 0.4, draw.normal(size=160)
    zeros = np.zeros(160)
    return checked_match(table, "t", "y", NAMES, predictions=(zeros, zeros), solver="fast")


def word_text(path):
    return "".join(docx.Document(path).element.xpath("//w:t/text()"))


@pytest.mark.slow
def test_table_one_is_read_chosen_and_handed_on(dashboard, tmp_path):
    page, result = dashboard.page, wide_result()
    terms = sorted(result.balance().index)
    dashboard.open(result, "diagnostics")
    assert len(dashboard.plotted("love", "plot.data[0].customdata")) < len(terms)
    page.get_by_text("Every term", exact=True).click()
    expect(page.locator("#love .ytick")).to_have_count(len(terms))

    page.locator("#table-one-fold").press("Enter")
    first = page.locator("#table-one tr:has-text('x0,') td")
    expect(first).to_contain_text(result.table_one().loc["x0"].iloc[0].tolist())
    page.locator("#table-one-summary").get_by_text("Medians", exact=True).click()
    expect(first).to_contain_text(result.table_one(True).loc["x0"].iloc[0].tolist())
    page.locator("#table-one-page").get_by_text("2").click()
    expect(page.locator("#table-one tbody th")).to_contain_text(["Rows", *NAMES[-2:]])
    expect(first).to_have_count(0)

    page.locator("#table-one-card").get_by_role("link", name="Share and export").click()
    dashboard.pick("Give median (IQR), and not mean (SD), for", "x2")
    expect(page.locator("#paper-choices")).to_contain_text('"0100')
    text = word_text(downloaded(page, "Methods and both tables: Word", tmp_path))
    assert "x2, median (IQR)" in text and "x0, mean (SD)" in text and "Atlantis" not in text
    page.get_by_label("Show small groups").check()
    expect(page.locator("#paper-warning")).to_be_visible()
    assert "Atlantis" in word_text(downloaded(page, "Table 1: Word", tmp_path))

    report = downloaded(page, "Download the report", tmp_path).read_text("utf-8")
    assert "x2, median (IQR)" in report and "Atlantis" not in report
    page.goto("about:blank")
    page.set_content(report)
    page.get_by_text("The same plot for every term").click()
    # Atlantis is pooled with another level.
    expect(page.locator("#every-term .ytick")).to_have_count(len(terms) - 1)
