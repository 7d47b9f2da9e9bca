"""The ranked list of a browser's new people: its pages, one of them, and the downloads."""

import io
from dataclasses import asdict, replace
from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, no_update
from flask import Blueprint, Response, request

from ahb.errors import InputError
from ahb.exports.people import checked_ending, people_sheet, template_sheet, write_sheet
from ahb.exports.sheets import Sheet
from ahb.prediction.cutoff import CUTOFF_SPECS, Cutoff
from ahb.prediction.encoding import encode_new
from ahb.prediction.ranking import CHOSEN
from ahb.runs.downloads import list_seconds, with_verdict
from ahb.runs.people import PrivateList
from ahb.runs.run import Run
from ahb.wording.new_person import NewPerson
from ahb.wording.ranking import PeopleList
from ahb.wording.sentences import file_stem
from ahb.wording.text import isolated
from callbacks.access import open_people, workspace
from callbacks.browser import in_browser
from callbacks.downloads import attachment, file_or_job, refuse
from layouts.addresses import people_address
from layouts.better import BETTER, as_better
from layouts.people import ranking
from layouts.people.person import person_view
from layouts.people.ranking import ROWS_A_PAGE, cutoff_id, holder_id

routes = Blueprint("people_lists", __name__)
routes.register_error_handler(InputError, refuse)
_PARTS = {
    "caution": ("people-caution", "children"),
    "summary": ("people-summary", "children"),
    "rows": ("people-rows", "children"),
    "page": ("people-page", "data"),
    "place": ("people-place", "children"),
    "is_first": ("people-previous", "disabled"),
    "is_last": ("people-next", "disabled"),
    "no_cutoff": ("people-jump-holder", "hidden"),
    "no_downloads": ("people-downloads", "hidden"),
    "xlsx": ("people-download-xlsx", "href"),
    "csv": ("people-download-csv", "href"),
    "hidden": ("people-ranking", "hidden"),
}
_STEPS = {"people-previous": -1, "people-next": 1}


def _listed(private: PrivateList, better: object) -> PeopleList:
    """Without a cut-off."""
    return private.listed(workspace().fit(private.run), as_better(better), Cutoff())


@callback(
    {name: Output(*part) for name, part in _PARTS.items()},
    [
        Input("people-scored", "data"),
        Input(BETTER, "data"),
        Input(cutoff_id(ALL), "value"),
        Input("people-search", "value"),
        Input("people-previous", "n_clicks"),
        Input("people-next", "n_clicks"),
        Input("people-jump", "n_clicks"),
        State("people-page", "data"),
        State("run-id", "data"),
    ],
    prevent_initial_call=True,
)
def show_list(
    _scored: str, better: object, _typed: list[Any], search: str, *more: Any
) -> dict[str, Any]:
    *_, page, run_id = more
    if (private := open_people(run_id)).scoring is None:
        emptied = dict.fromkeys(("caution", "summary", "rows"))
        return dict.fromkeys(_PARTS, no_update) | emptied | {"hidden": True}
    listed, refusal = _listed(private, better), ""
    try:
        typed = {each["id"]["name"]: each.get("value") for each in ctx.inputs_list[2]}
        if typed.get("cost_column") not in listed.people:  # chosen for an earlier list
            typed["cost_column"] = None
        listed = replace(listed, cutoff=ranking.typed_cutoff(typed)) if listed.better else listed
    except InputError as error:
        refusal = str(error)
    found = ranking.found_in(listed, search or "")
    page = int(page or 0) + _STEPS[ctx.triggered_id] if str(ctx.triggered_id) in _STEPS else 0
    if ctx.triggered_id == "people-jump" and listed.better:
        page = int((listed.table["status"][found] == CHOSEN).sum() - 1) // ROWS_A_PAGE
    last = max(len(found) - 1, 0) // ROWS_A_PAGE
    page = min(max(page, 0), last)
    start, end = page * ROWS_A_PAGE, min((page + 1) * ROWS_A_PAGE, len(found))
    asked = {**asdict(listed.cutoff), "better": listed.better}
    query = {name: str(value) for name, value in asked.items() if value is not None}
    return {
        "caution": ranking.caution_view(listed),
        "summary": ranking.summary_view(listed, refusal),
        "rows": ranking.rows_view(listed, found[start:end]),
        "page": page,
        "place": f"{start + 1:,} to {end:,} of {len(found):,}" if len(found) else "",
        "is_first": page == 0,
        "is_last": page == last,
        "no_cutoff": listed.cutoff.limit is None,
        "no_downloads": bool(refusal),
        **{e: people_address(private.run, "list", format=e, **query) for e in ("xlsx", "csv")},
        "hidden": False,
    }


@callback(
    Output(cutoff_id("cost_column"), "data"),
    Input("people-scored", "data"),
    State("run-id", "data"),
    prevent_initial_call=True,
)
def offer_costs(_scored: str, run_id: str) -> list[dict[str, str]]:
    scoring = open_people(run_id).scoring
    names = [name for name in scoring.columns if name != scoring.id_column] if scoring else []
    return [{"value": name, "label": isolated(name)} for name in names]


@callback(
    Output("people-person", "children"),
    Input("people-scored", "data"),
    Input("people-picked", "data"),
    Input(BETTER, "data"),
    State("run-id", "data"),
    prevent_initial_call=True,
)
def show_person(_scored: str, picked: int | None, better: object, run_id: str) -> Any:
    """Until someone is picked, the first of the list."""
    if (private := open_people(run_id)).scoring is None:
        return None
    listed = _listed(private, better)
    if picked not in listed.lines.index:
        picked = listed.table.index[0]
    fit, lines = listed.fit, listed.lines.loc[[picked]]
    x = encode_new(fit, listed.people.loc[[picked]], flag_unknown=True).x[0]
    person, name = NewPerson(fit, x, lines.to_dict("records")[0]), listed.names(lines.index)[0]
    title = f"Person {name}" if any(map(str.isdigit, name)) and listed.id_column else name
    return person_view(private.run, person, title, listed.better, "picked")


@routes.get("/api/runs/<run_id>/people/list")
def send_list(run_id: str) -> Response:
    private = open_people(run_id)
    cutoff = Cutoff(**{name: request.args.get(name) for name in CUTOFF_SPECS})  # type: ignore[arg-type]
    listed = replace(_listed(private, request.args.get("better")), cutoff=cutoff)
    run, ending = private.run, _ending()
    scoring = private.scoring and private.scoring.token
    choices = {"better": listed.better, "cutoff": asdict(cutoff), "ending": ending}
    return file_or_job(
        run,
        private.writing,
        {"key": private.key, "scoring": scoring, **choices},
        _file_name(run, "new-people"),
        list_seconds(listed, ending),
        lambda: _written(people_sheet(with_verdict(listed, run.annotations))),
    )


@routes.get("/api/runs/<run_id>/people/template")
def send_template(run_id: str) -> Response:
    run = open_people(run_id).run
    return attachment(_written(template_sheet(workspace().fit(run))), _file_name(run, "blank-list"))


def _ending() -> str:
    return checked_ending(request.args.get("format", "csv"))


def _file_name(run: Run, what: str) -> str:
    return f"{file_stem(run.name, 'run')}-{what}.{_ending()}"


def _written(sheet: Sheet) -> bytes:
    write_sheet(sheet, _ending(), file := io.BytesIO())
    return file.getvalue()


in_browser(
    "people.cutoffFields",
    Output(holder_id(ALL), "hidden"),
    Input(cutoff_id("limit"), "value"),
    Input(cutoff_id("cost_column"), "value"),
    Input(cutoff_id("cost_column"), "data"),
    at_once=True,
)
in_browser("people.pickOf", Output("people-picked", "data"), Input("people-scored", "data"))
