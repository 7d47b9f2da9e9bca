"""The Diagnostics and Subgroups tabs show the API's numbers, and keep what their jobs find."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import ahb
from ahb.wording.heterogeneity import p_text
from tests.browser.dashboard import AT_REST, COMPILING_MS
from tests.plots.results import CITY, awkward_result


def column(page, table_id, place):
    return page.locator(f"#{table_id} tbody tr > :nth-child({place})")


def fixed(values, digits):
    return [f"{value:z.{digits}f}".replace("-", "−") for value in values]


def test_the_cards_agree_with_the_api_and_link_to_boxes(dashboard):
    page, result = dashboard.page, awkward_result()
    balance, hidden, poor = result.balance(), result.sensitivity(), result.poorly_matched()
    verdict = result.verdict()
    dashboard.open(result, "diagnostics?statistic=ks&term=nonsense")

    expect(page.locator("#verdict-headline")).to_have_text(verdict["headline"])
    texts = [finding["text"] for finding in verdict["findings"]]
    expect(page.locator(".findings li:not(.info) p")).to_have_text(texts)
    treated = str(result.fit.study.t.sum())
    expect(column(page, "flow", 2)).to_have_text([treated, "0", "0", "0", "0", treated])
    expect(page.locator("#arms .chosen td")).to_have_text(
        [f"{size:.{int(size < 100)}f}" for size in result.overlap()["ess_after"]]
    )
    expect(column(page, "model-table", 2)).to_have_text(fixed(result.model_fit()["r2"], 2))
    assert dashboard.plotted("constraints", "plot.data[0].x") == pytest.approx(
        result.constraints()["mean_excluded"].tolist()
    )
    expect(page.locator("#robustness")).to_have_text(f"{hidden['robustness_value']:.1%}")
    expect(page.locator("#e-value")).to_have_text(f"{hidden['e_value']['estimate']:.2f}")
    expect(page.locator("#heaviest a")).to_have_text(result.heaviest().index.tolist())
    expect(page.locator("#poor a")).to_have_text(poor.index[:10].tolist())

    worst_first = balance["ks_after"].sort_values(ascending=False, kind="stable")
    assert dashboard.plotted(
        "love", "plot.data.find(t => t.name === 'Balanced').x"
    ) == pytest.approx(worst_first.tolist())
    clicked = f"{CITY}: Lyon"
    points = page.locator("#love .trace").nth(0).locator(".point")
    point = points.nth(worst_first.index.get_loc(clicked))
    page.wait_for_function(AT_REST)  # a redraw clears the hover, which Plotly clicks on
    point.hover(force=True)
    expect(page.locator("#love .hovertext")).to_contain_text(clicked)
    point.click(force=True, delay=100)
    expect(page.locator("#distribution .xtitle")).to_have_text(CITY)
    expect(dashboard.field("Covariate")).to_have_value(clicked)
    expect(column(page, "term-balance", 4)).to_have_text(
        fixed(balance.loc[clicked, ["ks_before", "ks_boxes", "ks_matches", "ks_after"]], 3)
    )

    page.locator("#balance-fold").press("Enter")
    by_smd = balance.sort_values("smd_after", key=abs, ascending=False, kind="stable")
    expect(column(page, "balance-table", 1)).to_have_text(by_smd.index.tolist())
    expect(column(page, "balance-table", 3)).to_contain_text(fixed(by_smd["smd_boxes"], 3))

    page.locator("#poor a").first.press("Enter")
    expect(page.locator("#unit-name")).to_have_text(f"Unit {poor.index[0]}")


def test_subgroups_give_effects_or_say_why_not(dashboard):
    page, result = dashboard.page, awkward_result()
    show, groups = result.fit.amounts, result.subgroups("age", bands=3)
    dashboard.open(result, "subgroups?by=age&bands=3")
    labels = page.locator("#subgroups .forest-group th")
    expect(labels).to_have_text(groups.index.tolist())
    expect(column(page, "subgroups", 3)).to_have_text([show(e, True) for e in groups["estimate"]])
    expect(column(page, "subgroups", 4)).to_have_text(
        list(map(show.interval, groups["low"], groups["high"]))
    )

    dashboard.pick("Split by", "ok")
    on_outcome = result.subgroups("ok")
    expect(page.locator("#subgroups-holder .notice")).to_contain_text(on_outcome["reason"].iloc[0])
    dashboard.field("Cut points for age").fill("old")
    page.click("#forest-keep")
    expect(page.locator("#forest-kept")).to_contain_text("The report is unchanged")
    dashboard.field("Cut points for age").fill("30, 900")
    page.click("#forest-keep")
    expect(page.locator("#forest-kept")).to_contain_text("In the report: age (30), ok.")
    both = ahb.Result(result.fit).forest({"age": [30], "ok": None})
    expect(labels).to_have_text(both["group"].tolist())
    expect(page.locator(".forest-test").first).to_contain_text(p_text(both["p_value"].iloc[0]))

    page.locator("#forest-card .mantine-Pill-remove").first.click()
    expect(page.locator("#subgroups td")).to_have_text(on_outcome["units"].astype(str).tolist())
    expect(page.locator("#subgroup-plot")).to_have_count(0)
    page.goto(page.url.partition("?")[0])
    expect(labels).to_have_text(both["group"].tolist())


@pytest.mark.slow
def test_jobs_survive_a_reload_can_be_cancelled_and_stay_with_the_run(dashboard, served, tmp_path):
    page, fit = dashboard.page, awkward_result().fit
    # The treatment's effect is part of "y", so a placebo run on it must fail.
    table = fit.table.assign(earlier=(fit.table["y"] > 4).map({True: "high", False: "low"}))
    dashboard.open(ahb.Result(replace(fit, table=table)), "diagnostics")
    placebo, stability = page.locator("#placebo-card"), page.locator("#stability-card")
    # Keys wait while the figures are being drawn, which is slow on a busy computer.
    page.locator("#sensitivity .xtitle").wait_for(timeout=COMPILING_MS)
    expect(page.locator("#verdict")).to_contain_text("Not run")

    with served.jobs_held():
        stability.get_by_role("button", name="Run the stability check").press("Enter")
        stability.get_by_role("button", name="Cancel").press("Enter")
        expect(stability).to_contain_text("You stopped the stability check")
    run_placebo = placebo.get_by_role("button", name="Run the placebo test")
    run_placebo.click()
    expect(placebo.get_by_role("alert")).to_contain_text("Choose an outcome")
    dashboard.choose("Outcome from before the treatment", "earlier")
    dashboard.choose("Value that counts as the event", "high")
    with served.jobs_held():
        run_placebo.click()
        stability.get_by_role("button", name="Run the stability check").click()
        expect(stability.locator("progress")).to_be_visible()
        page.reload()
    for found in ("#placebo-text", "#stability-text"):
        page.locator(found).wait_for(timeout=COMPILING_MS)
    run_id = re.search("/runs/([0-9a-f]+)", page.url)[1]
    (tmp_path / "run.ahb").write_bytes(page.request.get(f"/api/runs/{run_id}/run.ahb").body())
    kept = ahb.load(tmp_path / "run.ahb").annotations.stored
    [failed] = kept["placebos"]
    assert failed["estimate"] > 0 and not failed["passed"]
    expect(page.locator("#placebo-text")).to_have_text(failed["text"])
    expect(page.locator(".findings li").first).to_contain_text(failed["text"])
    expected = ahb.Result(fit).stability()
    expect(page.locator("#stability-text")).to_have_text(expected["text"])
    expect(page.locator(".findings")).to_contain_text(expected["text"])
    assert kept["stability"]["text"] == expected["text"]

    dashboard.choose("Outcome from before the treatment", "age")
    run_placebo.click()
    expect(placebo.locator(".placebo")).to_have_count(2, timeout=COMPILING_MS)
    expect(placebo.locator(".placebo")).to_contain_text(['"age"', failed["text"]])
    expect(page.locator(".findings li", has_text="The placebo run")).to_have_count(2)
    expect(page.locator("#verdict-headline")).to_contain_text("failed. Do not rely")
