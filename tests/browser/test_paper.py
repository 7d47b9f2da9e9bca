"""From a table of patients to a report with curves, two outcomes and Table 1."""

import docx
import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import COMPILING_MS
from tests.browser.test_choices import answer
from tests.invariants import checked_match
from tests.studies import patients


@pytest.mark.slow
def test_a_patient_table_becomes_a_paper(dashboard, chromium, tmp_path):
    page, table = dashboard.page, patients(400).drop(columns=["ward", "sampling"])
    table.rename(columns={"t": "treated"}).to_csv(path := tmp_path / "patients.csv", index=False)
    dashboard.upload(path)
    dashboard.choose("Outcome", "died")
    page.locator("#follow-up-fold > summary").click()
    page.get_by_text("A duration", exact=True).click()
    dashboard.choose("Time to the event", "months")
    dashboard.field("Horizon").fill("24")
    dashboard.field("Unit of time").fill("months")
    dashboard.expect_check("by 24 months")
    answer(page, "stay")
    dashboard.expect_check("on 2 covariates")
    shown = dashboard.run()
    result = checked_match(table, "t", "died", ["age", "severity"], duration="months", horizon=24)
    assert shown.effect == result.effect

    page.get_by_role("link", name="Outcomes", exact=True).click()
    assert (
        dashboard.plotted("survival-plot", "plot._fullData.filter(t => t.showlegend).length") == 2
    )
    dashboard.choose("Further outcome", "stay")
    page.get_by_role("button", name="Add the outcome").click()
    expect(page.locator("#outcomes-table tbody tr")).to_have_count(2, timeout=COMPILING_MS)
    page.get_by_role("link", name="Share and export").click()
    for link, name in (("Download the report", "report.html"), ("both tables: Word", "paper.docx")):
        with page.expect_download() as download:
            page.get_by_role("link", name=link).click()
        download.value.save_as(tmp_path / name)

    found, stay = result.survival(), result.effect_on("stay")
    treated = table[table.t == 1]
    age = f"{treated.age.mean():.1f} ({treated.age.std():.1f})"
    with chromium.new_context(offline=True) as context:
        report = context.new_page()
        report.goto((tmp_path / "report.html").as_uri())
        expect(report.locator("#plot-survival .scatterlayer .trace").first).to_be_attached()
        ends = report.evaluate(
            "document.getElementById('plot-survival')._fullData"
            ".filter(t => t.showlegend).map(t => t.y.at(-1))"
        )
        true_ends = found.curves.groupby("arm", sort=False).survival.last()
        assert ends == pytest.approx((100 * true_ends).tolist(), abs=0.001)
        expect(report.locator("#survival")).to_contain_text(f"{found.hazard_ratio.estimate:.2f}")
        lines = report.locator("#outcomes-table tbody tr")
        expect(lines).to_contain_text(
            [f"{abs(result.effect.estimate) * 100:.1f}", f"{stay.estimate:.2f}"]
        )
        expect(report.locator("#table-one")).to_contain_text(age)
    table_one, effects = docx.Document(tmp_path / "paper.docx").tables[-2:]
    assert age in [cell.text for row in table_one.rows for cell in row.cells]
    assert any(f"{stay.estimate:.2f}" in cell.text for row in effects.rows for cell in row.cells)
