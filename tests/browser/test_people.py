"""The New people tab: a list, one person, and who else can see them."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import ahb
from ahb.exports.catalogue import EXPORTS
from ahb.runs.people import PrivateList
from ahb.runs.run import Run
from ahb.runs.shares import share
from tests.browser.client import Client, components, key, opening_calls
from tests.browser.dashboard import COMPILING_MS
from tests.browser.test_accessibility import serious_faults
from tests.people.applicants import applicants, programme

SECRET = re.compile("Okapi|Wombat|people-[0-9a-f]{32}")


def own_run(page, workspace, tmp_path):
    programme().save(path := tmp_path / "run.ahb")
    page.goto("/runs")
    answer = page.request.post("/api/uploads?name=run.ahb", data=path.read_bytes())
    return workspace.find(Run, answer.json()["address"].split("/")[2])


def all_that_opens(client, path):
    """A page, and what it then asks for by itself."""
    answer = client.show(path)
    page = {key(props["id"]): props for props in components(answer.json())}
    return answer.text + "".join(
        client.call(c).text for c in opening_calls(client.callbacks(), page)
    )


def expect_person(page, part, result, line):
    show = result.fit.amounts
    said = f"{show(line.cate, signed=True)} (95% interval {show.interval(line.low, line.high)}"
    expect(page.locator(f"#{part}-effect")).to_contain_text(said)
    expect(page.locator(f"#{part}-rule")).to_have_text(line.rule)
    cases = map(str, (*line.closest_treated, *line.closest_control))
    expect(page.locator(f"#{part}-cases a")).to_have_text(list(cases))


@pytest.mark.slow
def test_a_list_is_ranked_for_its_browser_alone(new_visitor, served, workspace, tmp_path):
    dashboard, result, people = new_visitor(owner=False), programme(), applicants()
    page = dashboard.page
    run = own_run(page, workspace, tmp_path)
    people.loc[2, "town"] = "Okapi Bay"
    people.to_csv(path := tmp_path / "Wombat.csv", index=False)
    page.goto(address := f"/runs/{run.id}/people")
    with page.expect_file_chooser() as chooser:
        page.locator("#drop-zone").click()
    chooser.value.set_files(path)
    expect(page.locator("#people-file .error")).to_contain_text('"Okapi Bay" in data row 3')
    dashboard.choose("Unknown levels", "Flag: that person gets no number")
    owner = Client(served.address)
    owner.post("/owner", {"token": served.owner_token})
    with served.jobs_held():
        page.get_by_role("button", name="Score again").click()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        seen = [all_that_opens(owner, "/runs")]

    names = page.locator("#people-table tbody th")
    expect(names).to_have_text(people["name"][:15].tolist(), timeout=COMPILING_MS)
    page.get_by_label("Higher is worse").click()
    dashboard.choose("Cut-off", "A budget")
    dashboard.choose("Column of costs", "fee")
    dashboard.field("Budget").fill("$350")
    choices = {"budget": 350, "cost_column": "fee", "unknown_levels": "flag"}
    table = result.rank(people.set_index("name"), better="lower", **choices).table
    expect(names).to_have_text(table.index[:15].tolist())
    expect(page.locator("#people-table .within")).to_have_count(3)
    names.nth(1).click()
    expect_person(page, "picked", result, table.iloc[1])
    assert serious_faults(page, context="#people-ranking") == []
    page.locator("#picked-cases a").first.click()
    page.locator("#unit-name").wait_for()
    page.go_back()
    expect(page.locator("#people-table .within")).to_have_count(3)
    expect_person(page, "picked", result, table.iloc[1])
    page.get_by_role("button", name="Next").click()
    page.get_by_role("button", name="007").click()
    expect(page.locator("#picked-reason")).to_have_text(table.loc["007", "reason"])
    with page.expect_download() as download:
        page.locator("#people-download-xlsx").click()
    written = ahb.read_table(download.value.path())
    assert written["name"].tolist() == table.index.tolist()
    assert written["ahb_status"].tolist() == table["status"].tolist()
    np.testing.assert_allclose(written["ahb_cate"], table["cate"], atol=1e-9)
    assert page.url == served.address + address and not SECRET.search(page.title())

    reader, token = Client(served.address), share(run)
    seen += [all_that_opens(owner, address), all_that_opens(reader, f"/runs/{token}/people")]
    assert "Each person gets an expected effect" in seen[1] and "cannot score" in seen[2]
    assert "no scored list" in owner.get(f"/api/runs/{run.id}/people/list").text
    assert reader.post(f"/api/runs/{token}/people", path.read_bytes()).status_code == 403
    with zipfile.ZipFile(io.BytesIO(owner.get(f"/api/runs/{run.id}/run.ahb").content)) as saved:
        seen += [saved.read(name).decode("latin1") for name in saved.namelist()]
    for what in ("rows", "report"):
        answer = owner.get(f"/api/runs/{run.id}/exports/{what}.{EXPORTS[what].formats[0]}")
        assert answer.ok
        seen.append(answer.text)
    assert not SECRET.search("".join(seen))

    def holders():
        files = (each for each in run.folder.rglob("*") if each.is_file())
        return {f.parent for f in files if SECRET.search(f.read_bytes().decode("latin1"))}

    assert holders() == {job.folder for job in run.jobs(private_too=True)} != set()
    page.get_by_role("button", name="Delete the list").click()
    expect(page.locator("#people-ranking")).to_be_hidden()
    assert holders() == set() and run.jobs(private_too=True) == []


def test_deleting_the_run_stops_the_scoring_of_a_list(workspace):
    run = workspace.add_fit("A study", programme().fit)
    private = PrivateList.of(run, "a browser")
    private.receive("new.csv", io.BytesIO(applicants().to_csv().encode()))
    process = private.job.process
    assert process and run.jobs() == []
    workspace.delete_run(run)
    assert not private.job.folder.exists() and not private.job.ticket.exists()
    assert not process.is_running() or process.status() == "zombie"


def test_one_person_keeps_what_was_typed(dashboard, workspace, tmp_path):
    page, result = dashboard.page, programme()
    run = own_run(page, workspace, tmp_path)
    before = set(run.folder.rglob("*"))
    page.goto(f"/runs/{run.id}/people?for=one")
    need, submit = dashboard.field("Need"), page.locator("#person-submit")
    need.fill("0,5")
    submit.click()
    expect(page.locator("#person-answer")).to_contain_text("Fill in or correct town.")
    dashboard.choose("town", "Ely")
    submit.click()
    line = result.predict(pd.DataFrame({"x": [0.5], "town": ["Ely"]})).iloc[0]
    expect_person(page, "person", result, line)
    treated, control, correction, total = dashboard.amounts("#person-sum td:last-child")
    assert abs(treated - control + correction - total) < 1e-9
    assert page.url.endswith("/people?for=one") and set(run.folder.rglob("*")) == before

    page.locator("#person-cases a").first.click()
    expect(page.locator("#unit-name")).to_have_text(f"Unit {line.closest_treated[0]}")
    page.go_back()
    expect_person(page, "person", result, line)
    need.fill("40")
    expect(page.locator("#person-effect")).to_be_hidden()
    need.press("Enter")
    expect(page.locator("#person-reason")).to_be_visible()
    expect(page.locator("#person-reason")).to_contain_text("Need is above anyone's")
    expect(page.locator("#people-said")).to_contain_text("Need is above anyone's")
    expect(page.locator("#person-effect")).to_have_count(0)
    page.locator("#person-clear").click()
    expect(need).to_have_value("")
    expect(page.locator("#person-answer")).to_be_empty()
