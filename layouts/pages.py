"""Every page of the dashboard. One line here gives a page its route and its place in the menus."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from layouts.compare.page import compare_page
from layouts.diagnostics.page import diagnostics_page
from layouts.explore.page import explore_page
from layouts.labels.page import labels_page
from layouts.learn.page import learn_page
from layouts.outcomes.page import outcomes_page
from layouts.people.page import people_page
from layouts.runs.page import runs_page
from layouts.setup.page import setup_page
from layouts.share.page import share_page
from layouts.start.page import start_page
from layouts.subgroups.page import subgroups_page


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    layout: Callable[..., Any]
    in_menu: bool = True
    for_readers: bool = True  # whether a read-only link has its tab


# `path` is a Werkzeug rule. The layout is called with a `View` and the rule's variables, of which
# `<upload>` and `<run>` arrive opened.
PAGES = (
    Page("/", "New analysis", start_page),
    Page("/runs", "Runs", runs_page),
    Page("/learn", "Learn", learn_page),
    Page("/learn/<step>", "Learn", learn_page, in_menu=False),
    Page("/data/<upload>", "Set up", setup_page, in_menu=False),
)

# The tabs of a finished run, at /runs/<run>/<path>, called as layout(view, run, fit).
RUN_PAGES = (
    Page("explore", "Explore", explore_page),  # a run opens on the first
    Page("diagnostics", "Diagnostics", diagnostics_page),
    Page("outcomes", "Outcomes", outcomes_page),
    Page("subgroups", "Subgroups", subgroups_page),
    Page("people", "New people", people_page, for_readers=False),
    Page("compare", "Compare", compare_page),
    Page("share", "Share and export", share_page),
    Page("labels", "Labels", labels_page, in_menu=False),
)
