"""Bringing a list of new people: the file, how it is read, and the job that scores it."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.fit.fit import Fit
from ahb.runs.jobs import Status
from ahb.runs.people import MOST_PEOPLE, Scoring
from ahb.runs.run import Run
from ahb.runs.scoring import STAGES
from ahb.tables.reading import READ_SPECS
from ahb.wording.text import isolated
from layouts.addresses import people_address
from layouts.downloads import download_problem
from layouts.job import job_progress
from layouts.parts import caption, data, div, folded, notes, notice, searchable
from layouts.setup.reading import FILE_OPTIONS
from layouts.start.page import drop_zone
from layouts.view import id_maker

action_id = id_maker("people-action", "action")
option_id = id_maker("people-option", "name")
_POLL_MILLISECONDS = 400
_UNKNOWN_LEVELS = {"refuse": "Refuse the file", "flag": "Flag: that person gets no number"}
_RELABELLED = 'The labels have changed. Click "Score again" to have the rules in the new ones.'


def download_link(text: str, href: str, **options: Any) -> html.A:
    """assets/share/downloads.js fetches it, so the address bar never holds it."""
    return html.A(text, href=href, className="download", **data(options=""), **options)


def upload_view(run: Run) -> html.Section:
    templates = [
        download_link(
            text, people_address(run, "template", format=ending), id=f"people-template-{ending}"
        )
        for text, ending in (("Excel", "xlsx"), ("CSV", "csv"))
    ]
    zone = drop_zone(
        "Drop a list here, or choose one",
        html.Small(f"A row for each person, with the study's columns. Up to {MOST_PEOPLE:,} rows"),
        **data(address=people_address(run), tells="people-uploaded"),
    )
    template = caption("A blank list to fill in: ", templates[0], " or ", templates[1])
    return html.Section(
        [
            dcc.Store("people-uploaded"),
            dcc.Store("people-acted"),
            dcc.Store("people-drawn"),
            dcc.Store("people-scored"),
            dcc.Interval("people-poll", interval=_POLL_MILLISECONDS, disabled=True),
            div("stack", zone, template),
            div(
                "stack",
                html.Div(id="people-file", className="stack"),
                html.Div(id="people-progress", className="job"),
                html.Div(id="people-refusal"),
                download_problem(),
            ),
        ],
        className="card people-upload",
    )


def progress_view(status: Status) -> list[Any] | None:
    return job_progress(status, STAGES) if status.state == "running" else None


def file_view(
    fit: Fit, status: Status, choices: Mapping[str, Any], scoring: Scoring | None
) -> list[Any]:
    """`choices` are the job's arguments."""
    if status.state == "new":
        return [
            html.P(
                "Each person gets an expected effect, from the past cases who are like them. The "
                "list is then ranked, and you can set a budget."
            ),
            caption("The file is read as the study's was. Your other columns are kept."),
        ]
    is_running = status.state == "running"
    buttons = [
        _button("Cancel", "cancel") if is_running else None,
        _button("Delete the list", "delete"),
    ]
    name = html.H3(isolated(choices.get("name", "Your list")), id="people-name")
    heading = div("spread", name, div("tools", *buttons))
    if is_running:
        return [heading]
    said = [notice("warning", each) for each in scoring.cautions] if scoring else []
    is_stale = scoring is not None and scoring.labels != dict(fit.study.roles.labels)
    if is_stale:
        said.append(notice("info", _RELABELLED))
    elif status.state == "cancelled":
        said.append(notice("info", "You stopped the scoring before it finished."))
    elif scoring is None:
        said.append(notice("error", status.message or "The scores are no longer in the workspace."))
    reading = folded(
        "How the file is read",
        notes(scoring.notes) if scoring else None,
        div("people-fields", *_fields(choices, scoring)),
        html.Div(_button("Score again", "again", "filled")),
        open=scoring is None or is_stale,
    )
    return [heading, *said, reading]


def _button(text: str, action: str, variant: str = "default") -> dmc.Button:
    return dmc.Button(text, id=action_id(action), variant=variant, size="xs")


def _fields(choices: Mapping[str, Any], scoring: Scoring | None) -> list[Any]:
    def select(name: str, label: str, named: Mapping[str, str], value: Any, **more: Any) -> Any:
        offered = [{"value": value, "label": text} for value, text in named.items()]
        options = {"size": "xs", **searchable(len(offered)), **more}
        return dmc.Select(id=option_id(name), label=label, data=offered, value=value, **options)

    unknown = choices.get("unknown_levels", "refuse")
    fields = [
        select("unknown_levels", "Unknown levels", _UNKNOWN_LEVELS, unknown, allowDeselect=False)
    ]
    if scoring:
        columns = {name: isolated(name) for name in scoring.columns}
        none = {"placeholder": "Row numbers", "clearable": True}
        fields.append(select("id_column", "ID column", columns, scoring.id_column, **none))
    for name in FILE_OPTIONS:
        spec, value = READ_SPECS[name], (choices.get("reading") or {}).get(name)
        common: dict[str, Any] = {"id": option_id(name), "label": spec.label, "size": "xs"}
        if spec.choices:
            named = {choice: text.capitalize() for choice, text in spec.choices.items()}
            fields.append(
                select(name, spec.label, named, value, placeholder="Automatic", clearable=True)
            )
        elif spec.kind == "codes":
            fields.append(
                dmc.TagsInput(value=list(value or ()), placeholder="Beside the run's", **common)
            )
        else:
            text = "" if value is None else str(value)
            fields.append(dmc.TextInput(value=text, placeholder="Automatic", **common))
    return fields
