"""The first page: bring a file, or try an example."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from ahb.tables.examples import EXAMPLES
from ahb.tables.limits import MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROWS
from layouts.parts import aria, div, icon
from layouts.view import View, id_maker

_STEPS = (
    ("Bring a table", "One row per unit, with a treatment, an outcome and what was known before."),
    ("Match", "Each unit gets its own box of similar units: narrow only where that matters."),
    ("Check every case", "See who was compared with whom, and redo each sum from the rows."),
)
example_id = id_maker("example", "name")


def start_page(view: View) -> html.Div:
    steps = [html.Li([html.Strong(title), html.Span(text)]) for title, text in _STEPS]
    welcome = [
        html.H1("Causal effects that you can check case by case"),
        html.Ol(steps, className="steps"),
    ]
    examples = [
        html.Button(
            [
                html.Strong(example.title),
                html.Span(example.description),
                html.Small(example.credit),
                html.Span("Match it →", className="go"),
            ],
            id=example_id(name),
            className="example",
        )
        for name, example in EXAMPLES.items()
    ]
    return div(
        "start",
        div(
            "welcome",
            html.Div(welcome),
            drop_zone("Drop a file here, or choose one", *_what_it_takes()),
        ),
        html.H2("Or start from an example"),
        html.Div(examples, className="examples"),
    )


def _what_it_takes() -> list[Any]:
    return [
        html.Span("CSV, TSV, Excel, Stata, SPSS, SAS, Parquet, or a saved .ahb run"),
        html.Small(
            f"Up to {MAX_FILE_BYTES / 1e9:g} GB, {MAX_ROWS / 1e6:g} million rows and "
            f"{MAX_COLUMNS:,} columns"
        ),
    ]


def drop_zone(title: str, *details: Any, **options: Any) -> html.Div:
    """assets/start/upload.js sends to any `data-address`, and then sets the store `data-tells`."""
    limit: dict[str, Any] = {"data-most-bytes": MAX_FILE_BYTES, **options}
    button = html.Button([icon("upload"), html.Strong(title), *details], id="drop-zone", **limit)
    progress = [
        html.Span(id="upload-text", role="status"),
        dmc.Button("Cancel", id="upload-cancel", variant="subtle", size="compact-sm"),
        html.Progress(id="upload-bar", max=1, **aria(label="Upload")),
    ]
    error = [icon("error"), html.Div(id="upload-error", role="alert")]
    return div(
        "upload",
        button,
        html.Div(progress, id="upload-progress", hidden=True),
        html.Div(error, id="upload-failure", className="notice error", hidden=True),
    )
