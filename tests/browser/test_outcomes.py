"""The Outcomes tab adds an outcome as a job, and a reader sees only the results."""

from playwright.sync_api import expect

import ahb
from ahb.runs.shares import share
from ahb.wording.outcomes import outcome_lines
from tests.browser.dashboard import COMPILING_MS
from tests.outcomes.patients import timed_result


def test_an_outcome_is_added_shared_and_removed(dashboard, new_visitor, tmp_path):
    page, result = dashboard.page, timed_result()
    run = dashboard.workspace.add_fit("A study", result.fit)
    page.goto(f"/runs/{run.id}/outcomes?curves=both")
    names = "plot.data.filter(t => t.name).map(t => t.name)"
    assert dashboard.plotted("survival-plot", names) == ["Treated", "Control", "Control, unmatched"]
    ratio = result.survival().hazard_ratio
    expect(page.locator("#hazard-ratio")).to_contain_text(f"{ratio.low:.2f} to {ratio.high:.2f}")

    # What is left in a field that no longer applies does not count.
    dashboard.choose("Further outcome", "Death")
    expect(dashboard.field("Horizon")).to_have_attribute("placeholder", "In days")
    dashboard.field("Horizon").fill("20")
    dashboard.choose("Further outcome", "home")
    dashboard.choose("Does it have a time?", "Yes, from dates")
    expect(dashboard.field("Unit of time")).to_be_visible()
    dashboard.choose("Further outcome", "ward")
    dashboard.field("Outcome's unit").fill("beds")
    dashboard.choose("Further outcome", "Cost <b>of</b> care")
    expect(dashboard.field("Outcome's unit")).to_have_value("")
    dashboard.field("Outcome's unit").fill("$")
    expect(dashboard.field("Horizon")).to_be_hidden()
    page.get_by_role("button", name="Add the outcome").click()
    effects = page.locator("#outcomes-table tbody td:nth-child(5)")
    expect(effects).to_have_count(2, timeout=COMPILING_MS)
    effect = result.effect_on("cost", outcome_unit="$")
    lines = outcome_lines(result.fit, result.annotations.outcomes)
    expect(effects).to_have_text([line.effect_text for line in lines])
    (tmp_path / "run.ahb").write_bytes(run.packed().read())
    assert ahb.load(tmp_path / "run.ahb").outcomes["estimate"]["cost"] == effect.estimate

    reader = new_visitor(owner=False).page
    reader.goto(f"/runs/{share(run)}/outcomes")
    expect(reader.locator("#outcomes-plot .ytick").last).to_have_text("Cost <b>of</b> care")
    expect(reader.locator("#outcomes-multiplicity")).to_contain_text("not adjusted")
    expect(reader.locator("#outcomes-card :is(button.mantine-Button-root, input)")).to_have_count(0)
    assert "Kuru" not in reader.content()

    page.get_by_role("button", name="Remove Cost").click()
    expect(effects).to_have_count(1)
    assert run.annotations.outcomes == []
