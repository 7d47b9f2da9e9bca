"""The ranked list: its cut-off, what it comes to, and a page of it."""

import re
from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import dcc, html

from ahb.errors import InputError
from ahb.prediction.cutoff import CUTOFF_SPECS, Cutoff
from ahb.prediction.ranking import CHOSEN, TIED
from ahb.runs.run import Run
from ahb.tables.notation import CURRENCY
from ahb.tables.typed import typed_number
from ahb.wording.ranking import PeopleList
from ahb.wording.text import abridged
from layouts.facts import ABSENT, table, words, words_title
from layouts.parts import aria, caption, card, data, div, notice, searchable, unbroken
from layouts.people.upload import download_link
from layouts.view import id_maker

cutoff_id = id_maker("people-cutoff", "name")
holder_id = id_maker("people-cutoff-holder", "name")
ROWS_A_PAGE = 15
_LIMITS = {"none": "None", "places": "A number of places", "budget": "A budget"}
_CLASSES = {CHOSEN: "within", TIED: "tied"}
_NOT_RANKED = (
    "To rank the list, say above whether higher is better or worse. It is in the file's order."
)


_LUCKY = (
    "The top of a ranking holds the luckiest estimates, so their sum overstates the gain. The "
    "Subgroups tab estimates what targeting can gain."
)


def kept_in_tab(run: Run) -> dict[str, Any]:
    """What is typed outlives a visit to the explorer, and is written to no storage."""
    return {"persistence": run.id, "persistence_type": "memory"}


def ranking_view(run: Run) -> html.Div:
    def field(name: str, make: Any, label: str = "", **options: Any) -> html.Div:
        label = label or CUTOFF_SPECS[name].label
        control = make(id=cutoff_id(name), label=label, size="xs", **kept_in_tab(run), **options)
        return html.Div(control, id=holder_id(name), hidden=name != "limit")

    limits = [{"value": value, "label": label} for value, label in _LIMITS.items()]
    same = {"placeholder": "None: one cost for all", "clearable": True, **searchable()}
    typed: dict[str, Any] = {"value": "", "debounce": 300}
    cutoff = div(
        "people-fields",
        field("limit", dmc.Select, "Cut-off", data=limits, value="none", allowDeselect=False),
        field("places", dmc.TextInput, **typed),
        field("budget", dmc.TextInput, **typed),
        field("cost_column", dmc.Select, data=[], **same),
        field("cost", dmc.TextInput, **typed),
    )
    search = dmc.TextInput(
        id="people-search",
        placeholder="Find a person",
        size="xs",
        **typed,
        **aria(label="Find a person"),
    )
    jump = dmc.Button("Go to the cut-off", id="people-jump", variant="subtle", size="xs")
    links = [
        download_link(text, "", id=f"people-download-{ending}")
        for text, ending in (("Excel", "xlsx"), ("CSV", "csv"))
    ]
    downloads = html.Span(["Download: ", links[0], " or ", links[1]], id="people-downloads")
    pages = div(
        "spread",
        dmc.Button("Previous", id="people-previous", variant="default", size="xs"),
        caption(id="people-place", role="status"),
        dmc.Button("Next", id="people-next", variant="default", size="xs"),
    )
    listing = card(
        "The list",
        cutoff,
        html.Div(id="people-summary", className="stack", role="status"),
        div("spread", search, html.Div(jump, id="people-jump-holder", hidden=True)),
        html.Div(id="people-rows"),
        pages,
        caption(_LUCKY),
        tools=downloads,
    )
    return div(
        "stack",
        dcc.Store("people-page", data=0),
        dcc.Store("people-picked"),
        html.Div(id="people-caution"),
        div("people-halves", listing, html.Div(id="people-person")),
        id="people-ranking",
        hidden=True,
    )


def typed_cutoff(typed: Mapping[str, Any]) -> Cutoff:
    """What is left in a hidden field does not count, nor does a limit that is not yet typed."""
    limit = typed.get("limit")
    if limit not in ("places", "budget") or not str(typed.get(limit) or "").strip():
        return Cutoff()
    column = (typed.get("cost_column") or None) if limit == "budget" else None
    numbers: dict[str, Any] = {}
    for name in (limit, *["cost"] * (limit == "budget" and column is None)):
        if text := str(typed.get(name) or "").strip():
            if (number := typed_number(re.sub(CURRENCY, "", text))) is None:
                raise InputError(f'`{name}` must be a plain number, not "{text}".')
            numbers[name] = number
    return Cutoff(**numbers, cost_column=column)


def caution_view(listed: PeopleList) -> Any:
    return notice("warning", listed.caution) if listed.caution else None


def summary_view(listed: PeopleList, refusal: str) -> list[Any]:
    return [
        notice("error", refusal) if refusal else None,
        None if listed.better else notice("info", _NOT_RANKED),
        *(html.P(unbroken(each)) for each in listed.summary()),
    ]


def found_in(listed: PeopleList, search: str) -> pd.Index:
    """The positions of those whose name holds the text, in the list's order."""
    positions, wanted = listed.table.index, search.strip().casefold()
    if not wanted:
        return positions
    return positions[np.array([wanted in name.casefold() for name in listed.names(positions)])]


def rows_view(listed: PeopleList, positions: pd.Index) -> Any:
    if positions.empty:
        return caption("Nobody in the list has that in their name.")
    titles = listed.titles()
    titles.pop("cost", None)
    numbers = [key for key in titles if key not in ("rank", "name", "status")]
    statuses = listed.table.get("status", pd.Series(dtype=str))
    rows = []
    for position, cells in zip(positions.tolist(), listed.cells(positions), strict=True):
        name = html.Button(
            abridged(cells["name"], 28), title=cells["name"], **data(person=position)
        )
        parts: list[Any] = [html.Td(cells.get("rank", ABSENT))] if listed.better else []
        parts.append(html.Th(name, scope="row", className="words"))
        parts += [words(cells["status"])] if listed.better else []
        if "effect" in cells:
            parts += [html.Td(cells[key]) for key in numbers]
        else:
            parts.append(words(cells["why"], len(numbers)))
        rows.append(html.Tr(parts, className=_CLASSES.get(statuses.get(position, ""), "")))
    heads = [
        words_title(text) if key in ("name", "status") else text for key, text in titles.items()
    ]
    return table("people-table", "The new people", heads, rows)
