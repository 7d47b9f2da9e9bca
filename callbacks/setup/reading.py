"""Reading an upload for the preview, and again whenever the user corrects how."""

from typing import Any

from dash import ALL, Input, Output, callback, dcc

from ahb.errors import InputError
from ahb.tables.reading import READ_SPECS, Reading
from callbacks.setup.table import open_upload, profiles, read_source
from layouts.parts import notice
from layouts.setup.choices import Choices
from layouts.setup.preview import preview
from layouts.setup.reading import (
    FILE_OPTIONS,
    automatic_choice,
    holder_id,
    option_id,
    reading_notes,
)


@callback(
    Output("table-size", "children"),
    Output("reading-notes", "children"),
    Output("preview", "children"),
    Output("corrections", "hidden"),
    Output(option_id(ALL), "placeholder"),
    Output(holder_id(ALL), "hidden"),
    Input("choices-to-read", "data"),
)
def read(choices: Choices) -> tuple[Any, ...]:
    upload = open_upload(choices)
    try:
        source = read_source(upload, choices)
    except InputError as refusal:
        file_format = upload.format() if upload.is_raw_file else None
        failure = notice("error", str(refusal), " ", dcc.Link("Choose another file", "/"))
        fields = _fields(None, file_format)
        return "It could not be read.", failure, None, file_format is None, *fields
    table, columns = source.table, profiles(source)
    findings = [each.finding for each in columns if each.finding and each.kind != "category"]
    return (
        f"{len(table):,} rows and {table.shape[1]:,} columns",
        reading_notes(source.reading, findings),
        preview(table, columns),
        not upload.is_raw_file,
        *_fields(source.reading, source.reading.format),
    )


def _fields(reading: Reading | None, file_format: str | None) -> tuple[list[str], list[bool]]:
    """Each field's placeholder, and whether the format lacks it."""
    return (
        [automatic_choice(reading, name) for name in FILE_OPTIONS],
        [not READ_SPECS[name].applies_to(file_format or "") for name in FILE_OPTIONS],
    )
