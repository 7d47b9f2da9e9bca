"""axe-core finds no serious fault on any page, in light or dark, and no page is too wide."""

from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from layouts.explore.state import PANELS
from layouts.learn.page import STEPS
from layouts.pages import RUN_PAGES
from tests.browser.dashboard import AT_REST, COMPILING_MS
from tests.plots.results import awkward_result
from tests.studies import mixed_table

pytestmark = pytest.mark.slow

_CONTRAST_ONLY = {"resultTypes": ["violations"], "runOnly": ["color-contrast"]}


def serious_faults(page, **options):
    page.wait_for_function(AT_REST, timeout=COMPILING_MS)
    return [
        f"{fault['id']}: {node['html']} {node['failureSummary']}"
        for fault in Axe().run(page, **options).response["violations"]
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"]
    ]


def audit(page):
    page.wait_for_load_state("networkidle", timeout=COMPILING_MS)
    assert serious_faults(page) == []
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 21, 21)")
    assert serious_faults(page, options=_CONTRAST_ONLY) == []
    page.emulate_media(color_scheme="light")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def tablet(dashboard):
    dashboard.page.set_viewport_size({"width": 768, "height": 1000})
    return dashboard


@pytest.mark.parametrize("tab", [page.path for page in RUN_PAGES])
def test_a_runs_tabs(tablet, tab):
    tablet.open(awkward_result(), tab)
    audit(tablet.page)


def test_the_explorers_panels(dashboard):
    where = urlencode({"where": '[{"column":"age","low":25}]'})
    dashboard.open(awkward_result(), f"explore?{where}")
    dashboard.page.get_by_role("button", name="Pin", exact=True).click()
    for title in list(PANELS.values())[1:]:
        dashboard.open_panel(title)
        assert serious_faults(dashboard.page, context=".panels") == []


@pytest.mark.parametrize("path", ["/", "/runs", *(f"/learn/{step}" for step in list(STEPS)[:5])])
def test_the_other_pages(tablet, path):
    tablet.workspace.add_fit("A study", awkward_result().fit)
    tablet.page.goto(path)
    audit(tablet.page)


def test_the_form_with_everything_unfolded(tablet, tmp_path):
    mixed_table().to_csv(tmp_path / "study.csv", index=False)
    tablet.upload(tmp_path / "study.csv")
    for fold in tablet.page.locator("summary").all():
        fold.press("Enter")
    audit(tablet.page)


def test_a_choice_of_light_outlasts_a_reload_on_a_dark_system(dashboard):
    page, body = dashboard.page, dashboard.page.locator("body")
    page.emulate_media(color_scheme="dark")
    page.goto("/")
    expect(body).to_have_css("background-color", "rgb(21, 21, 21)")
    page.get_by_role("button", name="Switch between light and dark").press("Enter")
    page.reload()
    expect(body).to_have_css("background-color", "rgb(244, 246, 248)")

    # The audit can fail.
    page.locator("h1").evaluate("heading => heading.style.color = '#eee'")
    assert "color-contrast" in serious_faults(page)[0]
