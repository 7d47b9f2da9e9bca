"""Reading a file, correcting how, and the checks before a run."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import ahb
from tests.studies import schools


@pytest.fixture
def trial():
    table = ahb.simulate("linear", 120)
    return pd.DataFrame(
        {
            "id": [f"{row:03}" for row in range(120)],
            "arm": table["t"].map({1: "drug", 0: "placebo"}).mask(table.index < 6, "none"),
            "x.1": (table["x1"] * 50).round().mask(table.index % 10 == 9, -99),
            "<b>score</b>": table["x2"].round(2),
            "copy": table["y"].round(2),
            "outcome": table["y"].round(2),
        }
    )


def test_levels_are_asked_for_and_a_refusal_keeps_the_other_choices(dashboard, trial, tmp_path):
    page, path = dashboard.page, tmp_path / "trial.csv"
    trial.to_csv(path, index=False, sep=";", decimal=",")
    dashboard.upload(path)
    expect(page.locator("#reading-notes")).to_contain_text("semicolon")
    dashboard.expect_check('Treatment column "arm" has 3 values')
    dashboard.pick("Treated levels", "drug")
    dashboard.pick("Control levels", "placebo")
    dashboard.expect_check("on 2 covariates. Left out of 120 rows: 6 other treatment level.")
    pills = page.locator(".covariates .mantine-Pill-label")
    expect(pills).to_have_text(["x.1", "<b>score</b>"])
    expect(dashboard.field("ID column (optional)")).to_have_value("id")
    expect(dashboard.cell("first-rows", 7, "c0")).to_have_text("007")
    expect(dashboard.cell("profiles", 0, "kind")).to_have_text("text")
    expect(dashboard.cell("profiles", 2, "kind")).to_have_text("number")
    expect(page.locator("#wide-table")).to_be_hidden()

    dashboard.field("Covariates").fill("copy")
    page.get_by_role("option", name="copy").click()
    dashboard.expect_check('"copy" is a copy or near copy of the outcome')
    page.keyboard.press("Escape")

    page.get_by_text("Correct how it is read").click()
    expect(dashboard.cell("profiles", 2, "missing")).to_have_text("0")
    dashboard.choose("Column", "x.1")
    dashboard.field("Its missing codes").fill("-99")
    page.keyboard.press("Enter")
    expect(dashboard.cell("profiles", 2, "missing")).to_have_text("12 (10%)")
    dashboard.choose("Its type", "category")
    expect(dashboard.cell("profiles", 2, "kind")).to_have_text("category")

    dashboard.field("Encoding").fill("klingon")
    page.keyboard.press("Enter")
    expect(page.locator("#reading-notes")).to_contain_text('There is no encoding "klingon"')
    dashboard.expect_check("could not be read")
    dashboard.field("Encoding").fill("")
    page.keyboard.press("Enter")
    dashboard.expect_check("on 3 covariates")

    page.get_by_text("More settings").click()
    dashboard.field("Fewest matches").fill("500")
    dashboard.expect_check("Each box needs 500 controls")
    page.get_by_role("button", name="Run the match").click()
    page.reload()
    dashboard.expect_check("Each box needs 500 controls")
    expect(pills).to_have_text(["x.1", "<b>score</b>", "copy"])
    expect(dashboard.cell("profiles", 2, "kind")).to_have_text("category")
    expect(page.locator("#pools .mantine-Pill-label").last).to_have_text(
        f"placebo ({(trial['arm'] == 'placebo').sum()} rows)"
    )


def test_a_wide_table_gets_no_outcome_or_covariates_until_asked(dashboard, tmp_path):
    page, path, table = dashboard.page, tmp_path / "survey.csv", ahb.simulate("linear", 120)
    answers = {f"q{k}": table["x1"].sample(frac=1, random_state=k).to_numpy() for k in range(25)}
    table[["t", "y"]].assign(**answers).to_csv(path, index=False)
    dashboard.upload(path)
    expect(page.locator("#wide-table")).to_contain_text("measured after the treatment")
    dashboard.expect_check("Choose the outcome and the covariates.")
    dashboard.choose("Outcome", "y")
    take_all = page.get_by_role("button", name="Select all 25 anyway")
    expect(take_all).to_be_visible()
    expect(page.locator(".covariates .mantine-Pill-label")).to_have_count(0)
    take_all.click()
    dashboard.expect_check("on 25 covariates")


def test_enter_takes_the_column_that_was_typed_and_a_formula_is_named(dashboard, tmp_path):
    page, path, table = dashboard.page, tmp_path / "weights.csv", ahb.simulate("linear", 120)
    table = table.rename(columns={"x1": "wage", "x2": "age_group", "x3": "age", "y": "gain"})
    table = table.assign(before=70 + 9 * table["x4"]).eval("after = before + gain")
    table[["t", "wage", "age_group", "age", "before", "gain", "after"]].to_csv(path, index=False)
    dashboard.upload(path)
    pills = page.locator(".covariates .mantine-Pill-label")
    expect(pills).to_have_text(["wage", "age_group", "age"])
    expect(page.locator("#left-out li")).to_be_visible()

    def enter(label, typed, name):
        dashboard.field(label).click()
        expect(page.get_by_role("option").first).to_be_visible()
        page.keyboard.type(typed, delay=100)
        expect(page.locator("[role=option][data-combobox-selected]:visible")).to_have_text(name)
        page.keyboard.press("Enter")

    enter("Outcome", "GAI", "gain")
    expect(page.locator("#left-out li")).to_contain_text('from "before", "after"')
    page.get_by_label("Remove all covariates").click()
    dashboard.expect_check("Choose the covariates.")
    for count, name in enumerate(("age", "before", "after"), 1):
        enter("Covariates", name, name)
        dashboard.expect_check(f"on {count} covariate")
        page.keyboard.press("Escape")
    expect(pills).to_have_text(["age", "before", "after"])
    expect(page.locator("#checks .warning").last).to_contain_text("can be worked out from")


def test_a_stata_file_dropped_on_the_page_opens_with_its_labels(dashboard, tmp_path):
    page, path, table = dashboard.page, tmp_path / "trial.dta", ahb.simulate("linear", 120)
    labels = {"arm": {1: "placebo", 2: "drug"}}
    table = table[["x1", "y"]].assign(arm=table["t"].astype("int8") + 1)
    table.to_stata(path, write_index=False, value_labels=labels)
    page.goto("/")
    dragged = page.evaluate_handle(
        """bytes => {
          const dragged = new DataTransfer();
          dragged.items.add(new File([Uint8Array.from(bytes)], "trial.dta"));
          return dragged;
        }""",
        list(path.read_bytes()),
    )
    page.locator("#drop-zone").dispatch_event("drop", {"dataTransfer": dragged})
    dashboard.expect_check('Treatment column "arm"')
    dashboard.choose("Treated level", "drug")
    dashboard.expect_check(f"{(table['arm'] == 2).sum()} treated (arm = drug)")


def test_a_workbook_offers_its_sheets_and_hides_what_it_has_not(dashboard, trial, tmp_path):
    page, path = dashboard.page, tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        trial.head(30).to_excel(book, sheet_name="Pilot", index=False)
        trial.to_excel(book, sheet_name="Main", index=False)
    dashboard.upload(path)
    expect(page.locator("#table-size")).to_have_text("30 rows and 6 columns")
    page.get_by_text("Correct how it is read").click()
    expect(dashboard.field("Separator")).to_be_hidden()
    dashboard.choose("Sheet", "Main")
    expect(page.locator("#table-size")).to_have_text("120 rows and 6 columns")


def test_what_cannot_be_opened_gets_a_message(dashboard, tmp_path):
    page, path = dashboard.page, tmp_path / "empty.csv"
    path.touch()
    dashboard.upload(path)
    expect(page.locator("#reading-notes .error")).to_contain_text("empty.csv")

    page.goto("/")
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(ahb.tables.limits.MAX_FILE_BYTES + 1)
    with page.expect_file_chooser() as chooser:
        page.locator("#drop-zone").click()
    chooser.value.set_files(huge)
    expect(page.locator("#upload-error")).to_contain_text('"huge.csv" is larger than the limit')

    for address, message in (("/runs/" + "0" * 32, "no such run"), ("/nowhere", "no page")):
        page.evaluate("address => ahb.goTo(address)", address)
        expect(page.get_by_role("alert")).to_contain_text(message)


def test_the_cluster_is_preselected_and_every_decision_is_told(dashboard, tmp_path):
    page, table = dashboard.page, schools().rename(columns={"t": "treated"})
    table["score"] = (table["y"] + 2 * table["treated"] + table["x"]).mask(table.index % 3 == 0)
    table[["school_id", "treated", "x", "score", "y"]].to_csv(tmp_path / "schools.csv", index=False)
    dashboard.upload(tmp_path / "schools.csv")
    expect(dashboard.field("Cluster")).to_have_value("school_id")
    expect(page.locator(".covariates .mantine-Pill-label")).to_have_text(["x", "score"])
    dashboard.expect_check("They lie in 24 clusters by school_id.")
    dashboard.expect_check('rows lack "score"')

    page.get_by_label("Use no cluster").click()
    dashboard.expect_check('"Cluster" is none, but rows with the same "school_id" seem to belong')
    expect(page.locator("#checks")).not_to_contain_text("clusters")
    page.reload()
    dashboard.expect_check("on 2 covariates. Left out")
    expect(dashboard.field("Cluster")).to_have_value("")

    dashboard.choose("Cluster", "Look for one")
    dashboard.expect_check("24 clusters")
    dashboard.run()
    dashboard.open_panel("Details")
    expect(page.locator("#row-counts")).to_contain_text("in 24 clusters by school_id")
    with pytest.warns(ahb.MatchWarning):
        expected = ahb.match(table, "treated", "y", ["x", "score"]).effect
    assert dashboard.result().effect.plain == pytest.approx(expected.plain)
    page.get_by_role("link", name="Diagnostics", exact=True).click()
    expect(page.locator("main")).to_contain_text('Rows with the same "school_id"')
