"""Pooled arms, a time to an event and a sampling weight in the set-up form."""

import pytest
from playwright.sync_api import expect

import ahb
from tests.browser.test_choices import answer, pills, whole_form
from tests.patients import patients

pytestmark = pytest.mark.filterwarnings("ignore::ahb.MatchWarning")


@pytest.mark.slow
def test_the_form_asks_for_each_part_and_a_rerun_has_them_all(dashboard, tmp_path):
    page, table = dashboard.page, patients()
    table.to_csv(path := tmp_path / "patients.csv", index=False)
    dashboard.upload(path)
    expect(dashboard.field("Horizon")).to_be_hidden()
    dashboard.pick("Treated levels", "low", "high")
    page.get_by_label("Against all the rest").check()
    dashboard.choose("Outcome", "status")
    page.locator("#follow-up-fold > summary").click()
    page.get_by_text("A duration", exact=True).click()
    dashboard.choose("Level of the event", "2")
    dashboard.choose("Time to the event", "days")
    dashboard.expect_check('Give the "Horizon"')
    treated = table["arm"].isin(["low", "high"])
    longest = [str(table["days"][arm].max()) for arm in (treated, ~treated)]
    expect(page.locator("#reach-table tbody tr").first.locator("td")).to_have_text(longest)
    dashboard.field("Horizon").fill("9000")
    dashboard.expect_check("is past the follow-up")
    expect(dashboard.field("Horizon")).to_have_attribute("aria-invalid", "true")
    dashboard.field("Horizon").fill("180")
    dashboard.expect_check('Give the "Unit of time"')
    dashboard.choose("Time to the event", "score")
    dashboard.expect_check('For "Time to the event": Column "score" has "-')
    expect(dashboard.field("Time to the event")).to_have_attribute("aria-invalid", "true")

    page.get_by_text("Dates", exact=True).click()
    dashboard.choose("Start date", "admitted")
    dashboard.choose("End date", "died_on")
    dashboard.choose("Last contact", "seen_on")
    expect(page.locator("#left-out")).to_contain_text('"days" is a copy')
    dashboard.settle()
    answer(page)
    dashboard.choose("Sampling weight (optional)", "score")
    expect(pills(page)).to_have_text(["age", "stands_for"])
    dashboard.choose("Sampling weight (optional)", "stands_for")
    expect(pills(page)).to_have_text(["age", "score"])
    censored = ((table["status"] == 1) & (table["days"] < 180)).sum()
    dashboard.expect_check(f'{censored} censored before then. Rows are weighted by "stands_for"')
    dashboard.expect_check("(arm = high or low)")
    dashboard.pick("Covariates", "admitted")
    answer(page)
    dashboard.choose("Outcome", "days")
    expect(page.locator("#follow-up-set")).to_be_empty()
    dashboard.choose("Outcome", "status")
    dashboard.expect_check("on 3 covariates. It compares the risk that status = 2 by 180 days")

    shown = dashboard.run()
    direct = ahb.match(
        table,
        "arm",
        "status",
        ["age", "score", "admitted"],
        treated=["low", "high"],
        control=["none", "placebo"],
        event=2,
        duration="days",
        horizon=180,
        sample_weight="stands_for",
    )
    assert shown.effect == direct.effect
    page.get_by_role("button", name="Change the set-up").click()
    dashboard.expect_check("on 3 covariates. It compares the risk that status = 2 by 180 days")
    dashboard.expect_check('weighted by "stands_for"')
    expect(page.get_by_label("Against all the rest")).to_be_checked()
    expect(pills(page)).to_have_text(["age", "score", "admitted"])
    assert ["Last contact", "seen_on", False, False] in whole_form(dashboard)
    dashboard.pick("Treated levels", "placebo")
    dashboard.expect_check(f"{(table['arm'] == 'none').sum()} controls (none)")
