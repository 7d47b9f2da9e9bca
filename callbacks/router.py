"""From the address to a page, and between the address's query and the page's view."""

from typing import Any
from urllib.parse import parse_qsl

from dash import ALL, MATCH, Input, Output, State, callback, html
from werkzeug.exceptions import HTTPException
from werkzeug.routing import Map, Rule

from ahb.runs.jobs import Status
from ahb.runs.run import Run
from ahb.runs.tasks import match_stages
from ahb.runs.upload import Upload
from callbacks.access import open_item, workspace
from callbacks.browser import error_message, in_browser
from layouts.job import job_view
from layouts.pages import PAGES, RUN_PAGES, Page
from layouts.parts import dead_end
from layouts.run_header import run_header, tab_id
from layouts.shell import menu_id
from layouts.view import View, control_id, rule_id, view_id

_OPENED: dict[str, Any] = {"run": Run, "upload": Upload}
_ROUTES = Map(
    [
        *(Rule(page.path, endpoint=page) for page in PAGES),
        *(Rule(f"/runs/<run>/{page.path}", endpoint=page) for page in RUN_PAGES),
        Rule("/runs/<run>", endpoint=RUN_PAGES[0]),
    ],
    strict_slashes=False,
).bind("")


@callback(
    Output("page", "children"),
    Output("shown", "data"),
    Output("app-error", "children"),
    Input("url", "pathname"),
    Input("reload", "data"),
    State("url", "search"),
)
def show_page(path: str, _reload: str, search: str) -> tuple[Any, dict[str, str], None]:
    view = View(dict(parse_qsl((search or "").removeprefix("?"))))
    try:
        page, variables = _ROUTES.match(path)
        items = {
            name: open_item(_OPENED[name], value) if name in _OPENED else value
            for name, value in variables.items()
        }
        content = (
            _run_page(page, view, **items) if page in RUN_PAGES else page.layout(view, **items)
        )
        title = page.title
    except HTTPException:
        title = "Page not found"
        content = dead_end(title, "There is no page at this address.")
    except Exception as error:
        title = "This cannot be opened"
        content = dead_end(title, error_message(error))
    # The key makes React build the page anew, so nothing of another run lingers in it.
    return html.Div([*view.stores, content], key=path), {"path": path, "title": title}, None


def _run_page(page: Page, view: View, run: Run, **variables: Any) -> html.Div:
    run.record.require_readable()
    status = run.job().status()
    if not run.finished:
        if status.state == "done":
            status = Status("failed", message="Its result is no longer in the workspace.")
        progress = job_view(run.job(), status, "Matching", match_stages(run))
        return html.Div([run_header(run), progress])
    fit = workspace().fit(run)
    header = run_header(run, fit, [each for each in RUN_PAGES if each.in_menu], page)
    return html.Div([header, page.layout(view, run, fit, **variables)])


in_browser("view.pageShown", Output(menu_id(ALL), "className"), Input("shown", "data"))
in_browser(
    "view.fromAddress",
    Output(view_id(ALL), "data"),
    Input("url", "search"),
    State(view_id(ALL), "data"),
    State(rule_id(ALL), "data"),
    State("shown", "data"),
)
in_browser(
    "view.control",
    Output(control_id(MATCH), "value"),
    Input(control_id(MATCH), "value"),
    Input(view_id(MATCH), "data"),
)
in_browser(
    "view.keepTabs",
    Output(tab_id(ALL), "href"),
    Input("url", "search"),
    Input("shown", "data"),
    at_once=True,
)
