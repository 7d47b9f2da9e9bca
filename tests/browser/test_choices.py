"""The set-up form holds what the user chose: through refusals, reloads and slow replies."""

from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

import ahb
from ahb.runs.run import Run
from ahb.runs.upload import Upload
from tests.browser.dashboard import Dashboard
from tests.browser.journey import visit
from tests.browser.relay import Relay

pytestmark = pytest.mark.filterwarnings("ignore::ahb.MatchWarning")
COVARIATES = ["age", "pay", "smoker"]
_WHOLE_FORM = """() => {
  const each = (selector, what) => [...document.querySelectorAll(selector)].map(what);
  const fields = each(".setup input:not([type=hidden]):not(.grid *)", (input) => [
    input.labels[0]?.textContent, input.value, input.checked, input.ariaInvalid === "true",
  ]);
  const texts = each(".mantine-Pill-label, .what-is-set, #checks .notice", (e) => e.textContent);
  return [...fields, ...texts];
}"""


@pytest.fixture
def study(tmp_path):
    table = ahb.simulate("linear", 150)
    pd.DataFrame(
        {
            "arm": table["t"].map({1: "drug", 0: "placebo"}),
            "age": (40 + 10 * table["x1"]).round(1),
            "pay": (9000 + 2000 * table["x2"]).round(2),
            "smoker": 1 * (table["x3"] > table["x3"].median()),
            "later": table["x4"].round(2),
            "outcome": table["y"].round(2),
        }
    ).to_csv(path := tmp_path / "study.csv", index=False)
    return path


def whole_form(dashboard):
    dashboard.settle()
    return dashboard.page.evaluate(_WHOLE_FORM)


def unfold(page):
    for name in ("reading", "labels", "more"):
        page.locator(f"#{name}-fold > summary").click()


def answer(page, *after):
    page.get_by_role("button", name="Tick all", exact=True).click()
    for name in after:
        page.locator("#timing").get_by_label(name).uncheck()
    page.get_by_role("button", name="Confirm: keep").click()


def pills(page):
    return page.locator(".covariates .mantine-Pill-label")


def remove(page, name):
    page.locator(".covariates .mantine-Pill-root", has_text=name).locator("button").click()


def enter(dashboard, label, text):
    dashboard.field(label).fill(text)
    dashboard.page.keyboard.press("Enter")


@pytest.mark.slow
def test_undoing_a_refused_choice_restores_the_whole_form_and_the_estimate(dashboard, study):
    page = dashboard.page
    dashboard.upload(study)
    dashboard.choose("Treated level", "drug")
    dashboard.field("Its unit (optional)").fill("kg")
    answer(page, "later")
    unfold(page)
    dashboard.choose("Solver", "fast")
    dashboard.choose("Match exactly on", "smoker")
    dashboard.field("Largest width of age").fill("15")
    dashboard.field("Treated: arm = drug").fill("On the drug")
    dashboard.field("Matches per unit").fill("4")
    expect(page.locator("#more-set")).to_have_text(
        "Matches per unit: 4 · Match exactly on: smoker · Largest box width: age 15"
    )
    before = whole_form(dashboard)
    expect(page.locator("#checks .good")).to_contain_text("on 3 covariates")

    def refused(text):
        expect(page.locator("#checks .error")).to_contain_text(text)

    def undone():
        expect(page.locator("#checks .good")).to_be_visible()
        assert whole_form(dashboard) == before

    for field, noun, first in (
        ("Treatment", "treatment", "arm"),
        ("Outcome", "outcome", "outcome"),
    ):
        dashboard.choose(field, "age")
        refused(f'"age" is both the {noun} and a covariate')
        dashboard.choose(field, first)
        undone()
    dashboard.choose("ID column (optional)", "pay")
    refused('"pay" is both the ID column and a covariate')
    page.get_by_label("Use no ID column").click()
    undone()
    dashboard.choose("Cluster", "arm")
    refused("cannot be the cluster too")
    dashboard.choose("Cluster", "Look for one")
    undone()
    for field, wrong in (("Separator", "semicolon"), ("Header row", "3")):
        enter(dashboard, field, wrong)
        refused('it has no column "arm"')
        enter(dashboard, field, "")
        undone()
    page.get_by_text("As published").click()
    expect(dashboard.field("Holdout share")).to_have_value("0.5")
    page.get_by_text("Recommended").click()
    undone()

    page.get_by_label("Remove all covariates").click()
    dashboard.expect_check("Choose the covariates.")
    dashboard.settle()
    page.reload()
    dashboard.expect_check("Choose the covariates.")
    unfold(page)
    for name in COVARIATES:
        dashboard.choose("Covariates", name)
        page.keyboard.press("Escape")
    undone()

    runs = len(dashboard.workspace.every(Run))
    page.get_by_role("button", name="Run the match").dblclick()
    shown = dashboard.result()
    assert len(dashboard.workspace.every(Run)) == runs + 1
    direct = ahb.match(
        *(ahb.read_table(study), "arm", "outcome", COVARIATES),
        **{"treated": "drug", "outcome_unit": "kg", "labels": {"arm=drug": "On the drug"}},
        **{"solver": "fast", "n_matches": 4, "exact_on": ["smoker"], "max_width": {"age": 15}},
    )
    assert (shown.effect, shown.fit.study.roles) == (direct.effect, direct.fit.study.roles)
    page.get_by_role("button", name="Change the set-up").click()
    expect(page.locator("#checks .good")).to_contain_text("on 3 covariates")


@pytest.mark.slow
def test_a_column_comes_back_when_its_role_or_its_treatment_changes(dashboard, study):
    page, asked = dashboard.page, dashboard.page.locator("#ticks label")
    dashboard.upload(study)
    dashboard.choose("Treated level", "drug")
    dashboard.choose("Outcome", "age")
    remove(page, "outcome")
    dashboard.choose("Outcome", "outcome")
    dashboard.settle()  # a reply moves the fields below the covariates
    dashboard.choose("ID column (optional)", "pay")
    remove(page, "pay")
    expect(asked).to_have_text(["age", "smoker", "later"])
    page.get_by_label("Use no ID column").click()
    answer(page, "later")
    expect(page.locator("#checks .good")).to_contain_text("on 2 covariates")
    expect(pills(page)).to_have_text(["age", "smoker"])

    dashboard.upload(study)
    dashboard.choose("Treated level", "drug")
    dashboard.settle()
    dashboard.choose("ID column (optional)", "pay")
    dashboard.settle()
    answer(page, "smoker")
    page.get_by_label("Use no ID column").click()
    dashboard.expect_check('say whether "pay" was measured before')
    answer(page)
    before = whole_form(dashboard)
    expect(pills(page)).to_have_text(["age", "pay", "later"])

    dashboard.choose("Treatment", "smoker")
    expect(asked).to_have_text(["arm", "age", "pay", "later"])
    dashboard.expect_check("say which of 4 covariates were measured before")
    answer(page, "arm", "later")
    expect(page.locator("#checks .good")).to_contain_text("on 2 covariates")
    dashboard.choose("Treatment", "arm")
    assert whole_form(dashboard) == before


@pytest.mark.slow
def test_nothing_that_is_typed_is_lost_while_replies_are_slow(chromium, server, workspace, study):
    with (
        Relay(urlsplit(server).port) as relay,
        visit(chromium, relay.address, workspace) as dashboard,
    ):
        page = dashboard.page
        dashboard.upload(study)
        unfold(page)
        dashboard.choose("Treated level", "drug")
        expect(dashboard.field("Treated: arm = drug")).to_be_visible()
        relay.delay = 0.7

        def slowly(label, text):
            """Long enough for replies to arrive in the middle of it."""
            dashboard.field(label).press_sequentially(text, delay=1100 / len(text))

        # Each of these replies redraws the list that is typed in meanwhile.
        dashboard.choose("Outcome", "later")
        dashboard.field("Largest width of age").focus()
        page.wait_for_timeout(400)
        page.keyboard.type("12.5", delay=250)
        dashboard.choose("Outcome", "outcome")
        dashboard.field("Its unit (optional)").press_sequentially("kg")
        page.locator("#labels").get_by_label("age").press_sequentially("Age", delay=400)
        enter(dashboard, "Missing codes", "-99, -98")
        slowly("Header row", "01")
        page.get_by_text("As published").click()
        dashboard.field("Holdout share").fill("0,3")
        slowly("Search nodes per unit", "5,000")
        dashboard.field("Largest width of pay").press_sequentially("1e4")
        answer(page, "later")
        dashboard.field("Seed").fill("7")
        page.get_by_role("button", name="Run the match").click()
        page.wait_for_url("**/runs/**")
        run = workspace.find(Run, page.url.split("/")[4])
        run.job().cancel()

    asked = run.request
    assert (asked.reading.missing, asked.reading.header_row) == (("-99", "-98"), 1)
    assert asked.roles == ahb.roles.Roles(
        "arm", "outcome", COVARIATES, "drug", outcome_unit="kg", labels={"age": "Age"}
    )
    assert asked.settings == ahb.settings.make_settings(
        "published", holdout=0.3, max_nodes=5000, max_width={"age": 12.5, "pay": 10_000}, seed=7
    )


def test_the_form_asks_once_what_came_before_the_treatment(dashboard, study, tmp_path):
    page, question = dashboard.page, dashboard.page.locator("#timing")
    labels = {"later": "Wealth at follow-up"}
    table = pd.read_csv(study).eval("arm = arm == 'drug'")
    table.to_stata(path := tmp_path / "study.dta", write_index=False, variable_labels=labels)
    dashboard.upload(path)
    dashboard.expect_check("say which of 4 covariates were measured before the treatment")
    expect(page.locator("#checks .good")).to_have_count(0)
    expect(dashboard.cell("profiles", 4, "label")).to_have_text("Wealth at follow-up")
    page.get_by_role("button", name="Run the match").click()
    expect(page.locator("#checks .error")).to_contain_text("Before you run it")
    expect(question.get_by_label("age")).to_be_focused()

    answer(page, "later (Wealth at follow-up)")
    expect(page.locator("#checks .good")).to_contain_text("on 3 covariates")
    before = whole_form(dashboard)
    other = Dashboard(page.context.new_page(), dashboard.workspace)
    other.page.goto(page.url)
    other.expect_check("on 3 covariates")
    other.page.get_by_text("As published").click()
    remove(other.page, "pay")
    other.expect_check("on 2 covariates")
    other.settle()
    other.page.close()
    page.reload()
    expect(page.locator("#checks .good")).to_contain_text("on 3 covariates")
    expect(question).to_be_hidden()
    assert whole_form(dashboard) == before

    dashboard.field("Covariates").fill("wealth")
    page.get_by_role("option", name="later (Wealth at follow-up)").click()
    dashboard.expect_check('say whether "later" was measured before')
    expect(question.locator("label")).to_have_text(["later (Wealth at follow-up)"])


def test_the_bar_names_a_field_and_opens_it(dashboard, study):
    page, table = dashboard.page, pd.read_csv(study)
    table.assign(outcome=table["outcome"].mask(table.index < 5, -99)).to_csv(study, index=False)
    dashboard.upload(study)
    dashboard.choose("Treated level", "drug")
    answer(page)
    dashboard.expect_check('"outcome" has -99 in 5 of its rows')
    dashboard.settle()
    expect(page.locator("#checks .good")).to_have_count(0)
    page.get_by_role("button", name="Go to the field").click()
    expect(dashboard.field("Its missing codes")).to_be_focused()
    enter(dashboard, "Its missing codes", "-99, -98")
    expect(page.locator("#checks .good")).to_contain_text("5 missing outcome")
    expect(page.locator("#reading-set")).to_contain_text("means missing in outcome")

    page.get_by_text("More settings").click()
    dashboard.choose("Match exactly on", "smoker")
    page.get_by_text("More settings").click()
    remove(page, "smoker")
    dashboard.expect_check('"Match exactly on" names "smoker", which is not one of the covariates')
    expect(dashboard.field("Match exactly on")).to_be_visible()
    expect(dashboard.field("Match exactly on")).to_have_attribute("aria-invalid", "true")

    enter(dashboard, "Header row", "first")
    dashboard.expect_check('"Header row" must be a whole number')

    dashboard.workspace.delete_upload(dashboard.workspace.find(Upload, page.url.split("/")[-1]))
    enter(dashboard, "Header row", "1")
    expect(page.get_by_role("heading", name="This cannot be opened")).to_be_visible()
    expect(page.locator("#app-error .notice")).to_have_count(0)


def test_a_pdf_gets_its_cause_and_no_corrections(dashboard, tmp_path):
    (path := tmp_path / "table.pdf").write_bytes(b"%PDF-1.7\n")
    dashboard.upload(path)
    dashboard.expect_check("is a PDF document, which cannot be read as a table. Save the table as")
    expect(dashboard.page.get_by_role("link", name="Choose another file")).to_be_visible()
    expect(dashboard.page.get_by_text("Correct how it is read")).to_be_hidden()


def test_an_old_runs_set_up_shows_what_is_set_and_asks_what_nobody_was_asked(dashboard):
    page = dashboard.page
    with (Path(__file__).parents[1] / "fit" / "format-1.ahb").open("rb") as saved:
        page.goto(f"/runs/{dashboard.workspace.import_run('old.ahb', saved).id}/explore")
    page.get_by_role("button", name="Change the set-up").click()
    expect(page.locator("#more-set")).to_contain_text("Conditions per rule: no limit")
    expect(page.locator("#more-set")).not_to_contain_text("Incomplete rows")
    dashboard.expect_check("The earlier run was not checked for clusters")
    dashboard.expect_check("say which of 5 covariates were measured before")
    expect(page.locator("#checks .error")).to_have_count(0)


def test_a_result_names_the_field_that_would_change_it(dashboard):
    table = ahb.simulate("linear", 150)
    table["x1"] = table["x1"].mask(table.index % 3 == 0)
    result = ahb.match(table, "t", "y", ["x1", "x2"], solver="fast", n_jobs=1)
    assert "set `incomplete` to" in result.warnings[0]
    dashboard.open(result, "diagnostics")
    expect(dashboard.page.locator("#verdict")).to_contain_text('set "Incomplete rows" to "keep"')
