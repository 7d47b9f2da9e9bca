"""Reading an upload for the preview, and again whenever the user corrects how."""

from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, no_update, set_props

from ahb.errors import InputError
from ahb.runs.upload import Upload
from ahb.tables.profile import profile_table
from ahb.tables.reading import READ_SPECS, Reading, make_read_options
from ahb.tables.reading.files import FORMAT_NAMES
from callbacks.access import open_item, workspace
from layouts.parts import notice
from layouts.setup.preview import preview
from layouts.setup.reading import (
    FILE_OPTIONS,
    automatic_choice,
    corrections_text,
    holder_id,
    option_id,
    reading_notes,
)

Chosen = dict[str, Any]


def open_reading(upload_id: str, options: Chosen) -> Reading:
    return workspace().reading(open_item(Upload, upload_id), make_read_options(**options))


@callback(
    Output("read-options", "data"),
    Output("column-type", "value"),
    Output("column-codes", "value"),
    Output("column-type", "disabled"),
    Output("column-codes", "disabled"),
    Input(option_id(ALL), "value"),
    Input("column", "value"),
    Input("column-type", "value"),
    Input("column-codes", "value"),
    Input("undo-columns", "n_clicks"),
    State("read-options", "data"),
    prevent_initial_call=True,
)
def correct(
    values: list[Any], column: str | None, kind: str, codes: list[str], _undo: int, before: Chosen
) -> tuple[Any, ...]:
    types, missing = dict(before.get("types", {})), dict(before.get("column_missing", {}))
    if ctx.triggered_id == "undo-columns":
        types, missing = {}, {}
    elif column and ctx.triggered_id in ("column-type", "column-codes"):
        types[column], missing[column] = kind, codes
    options = dict(zip(FILE_OPTIONS, values, strict=True))
    options |= {"types": _given(types), "column_missing": _given(missing)}
    changed = _given(options) if _given(options) != _given(before) else no_update
    return changed, types.get(column), missing.get(column) or [], not column, not column


@callback(
    Output("table-read", "data"),
    Output("table-size", "children"),
    Output("reading-notes", "children"),
    Output("preview", "children"),
    Output(option_id(ALL), "placeholder"),
    Output("column-corrections", "children"),
    Output("column-corrections-holder", "hidden"),
    Input("read-options", "data"),
    State("upload-id", "data"),
)
def read(options: Chosen, upload_id: str) -> tuple[Any, ...]:
    """`table-read` holds the options that gave the table on show, and is False if none did."""
    upload = open_item(Upload, upload_id, to_change=True)
    upload.save_draft("reading", options)
    corrections = (text := corrections_text(options)), not text
    try:
        reading = open_reading(upload_id, options)
    except InputError as refusal:
        set_props("reading-fold", {"open": True})
        set_props(option_id("sheet"), {"data": upload.sheets()})
        automatic = [automatic_choice(None, name) for name in FILE_OPTIONS]
        failure = notice("error", str(refusal))
        return False, "It could not be read.", failure, None, automatic, *corrections
    table, profiles = reading.table, profile_table(reading.table)
    for name in FILE_OPTIONS:
        formats = READ_SPECS[name].only_for or FORMAT_NAMES
        set_props(holder_id(name), {"hidden": reading.format not in formats})
    set_props(option_id("sheet"), {"data": list(reading.sheets)})
    set_props("column", {"data": list(table.columns)})
    categories = [each.name for each in profiles if each.kind == "category"]
    findings = [each.finding for each in profiles if each.finding and each.kind != "category"]
    return (
        {"upload": upload_id, "options": options, "categories": categories},
        f"{len(table):,} rows and {table.shape[1]:,} columns",
        reading_notes(reading, findings),
        preview(table, profiles),
        [automatic_choice(reading, name) for name in FILE_OPTIONS],
        *corrections,
    )


def _given(options: Chosen) -> Chosen:
    return {name: value for name, value in options.items() if value or value == 0}
