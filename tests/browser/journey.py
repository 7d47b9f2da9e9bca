"""The main job from end to end, for the tests that put something in its way."""

from contextlib import contextmanager

from playwright.sync_api import expect

import ahb
from ahb.runs.run import Run
from ahb.runs.shares import share_token
from ahb.runs.upload import Upload
from ahb.wording.sentences import headline_sentence
from tests.browser.dashboard import PATIENCE_MS, Dashboard

NOTE, NAME = "Worth a second look", "Pilot"
_KEEP_NOTICES = """window.notices = [];
new MutationObserver(() => {
  const text = document.querySelector("#connection strong")?.textContent;
  if (text && text !== notices.at(-1)) notices.push(text);
}).observe(document, {childList: true, subtree: true})"""


@contextmanager
def visit(chromium, address, workspace, **options):
    """A new browser. It may log failed requests, but must end with no error and no notice."""
    faults = []

    def hear(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    size = {"width": 1440, "height": 900}
    with chromium.new_context(base_url=address, viewport=size, **options) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(_KEEP_NOTICES)
        context.on("console", hear)
        context.on("weberror", lambda fault: faults.append(str(fault.error)))
        yield Dashboard(page := context.new_page(), workspace)
        expect(page.locator(":is(#app-error, #connection) .notice:not(.good)")).to_have_count(0)
    assert faults == []


def notices(page):
    """The headings that the connection's notice has had since the page was loaded."""
    return page.evaluate("notices")


def do_the_main_job(dashboard, folder):
    """Gives the share link. Each thing must have been done, and done once."""
    page, workspace, path = dashboard.page, dashboard.workspace, folder / "study.csv"
    before = {kind: set(workspace.every(kind)) for kind in (Run, Upload)}
    table = ahb.simulate("linear", 120, irrelevant=0)[["t", "y", "x1", "x2"]]
    table.rename(columns={"t": "treated", "y": "outcome"}).to_csv(path, index=False)
    dashboard.upload(path)
    dashboard.expect_check("on 2 covariates")
    result = dashboard.run()
    expect(page.locator("#finding")).to_have_text(headline_sentence(result.fit))
    [run], [_] = (set(workspace.every(kind)) - old for kind, old in before.items())

    first = page.locator("#unit-name").inner_text()
    page.get_by_role("button", name="Next unit").click()
    expect(page.locator("#unit-name")).not_to_have_text(first)
    unit = page.locator("#unit-name").inner_text().removeprefix("Unit ")
    page.evaluate("where => ahb.setView({where})", '[{"column":"x1","high":"0.9"}]')
    expect(page.locator("#selection")).to_contain_text("Whole sample")
    page.locator("#pin").click()
    page.locator("[role=tab][data-panel=pins]").click()
    page.get_by_label(f"Note on unit {unit}").press_sequentially(NOTE)
    expect(page.locator("#pins-status")).to_have_text("Note saved.")

    page.get_by_role("link", name="Runs", exact=True).click()
    page.get_by_role("button", name=f"Rename: {run.name}").click()
    dashboard.field("Name").fill(NAME)
    page.keyboard.press("Enter")
    page.get_by_role("link", name=NAME, exact=True).click()

    page.get_by_role("link", name="Share and export").click()
    page.get_by_label("With pinned units", exact=True).check()
    expect(page.get_by_text("This report holds people's records")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    report = download.value.path().read_text("utf-8")
    assert download.value.suggested_filename.startswith(f"{NAME}-report")
    assert NOTE in report and report.rstrip().endswith("</html>")

    page.get_by_role("button", name="Create a link").click()
    expect(page.get_by_role("button", name="Revoke")).to_be_visible()
    link = dashboard.field("The link").input_value()
    assert share_token(run) in link
    return link


def expect_shared(page):
    expect(page.get_by_role("heading", name=NAME)).to_be_visible()
    expect(page.get_by_text("Shared with you, read-only")).to_be_visible()
    expect(page.locator("#pins")).to_contain_text(NOTE)
