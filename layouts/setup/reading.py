"""How the file was read, and the fields that correct it. They derive from `READ_SPECS`."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from ahb.findings import Finding
from ahb.runs.upload import Upload
from ahb.tables.reading import READ_SPECS, Reading
from layouts.parts import card, data, folded, notice
from layouts.setup.parts import BELOW, fold_of_fields, of_columns
from layouts.view import id_maker

FILE_OPTIONS = [
    name for name, spec in READ_SPECS.items() if spec.kind not in ("types", "column_codes")
]
option_id = id_maker("read-option", "name")
holder_id = id_maker("read-option-holder", "name")
# The chosen column, and its entry in `types` and in `column_missing`.
column_id = id_maker("column-option", "name")


def reading_card(upload: Upload) -> html.Section:
    fields = [html.Div(_field(name), id=holder_id(name)) for name in FILE_OPTIONS]
    undo = dmc.Button(
        "Undo all corrections of columns",
        variant="subtle",
        size="compact-sm",
        **data(setup="undo-columns"),
    )
    corrections = fold_of_fields(
        "Correct how it is read",
        "reading",
        html.Div(fields, className="fields"),
        html.H3("One column"),
        html.Div(_column_fields(), className="fields"),
        html.Div(undo, id="undo-columns", hidden=True),
    )
    return card(
        "About this example" if upload.example else "How the file was read",
        html.Div(html.Div("Reading…", className="waiting"), id="reading-notes", className="stack"),
        html.Div(corrections, id="corrections", hidden=not upload.is_raw_file),
    )


def reading_notes(reading: Reading, of_columns: list[Finding]) -> list[Any]:
    findings = (*reading.findings, *of_columns)
    plain = [each.text for each in findings if each.level == "note"]
    warnings: list[Any] = [
        notice("warning", each.text) for each in findings if each.level != "note"
    ]
    if len(plain) > 6:
        plain, rest = plain[:5], plain[5:]
        warnings.insert(0, folded(f"{len(rest):,} more notes", _bullets(rest)))
    if len(warnings) > 5:
        warnings[4:] = [folded(f"{len(warnings) - 4:,} more warnings", *warnings[4:])]
    return [_bullets(plain), *warnings]


def automatic_choice(reading: Reading | None, name: str) -> str:
    """An empty field's placeholder: what the reader worked out."""
    spec, value = READ_SPECS[name], getattr(reading.options, name) if reading else None
    if spec.kind == "codes":
        return "Type a code, then Enter"
    return "Automatic" if value is None else f"Automatic: {_named(name, value)}"


def corrections_set(options: dict[str, Any]) -> list[str]:
    def text(name: str) -> str:
        value = options[name]
        return "; ".join(value) if isinstance(value, list) else str(_named(name, value))

    given = [name for name in FILE_OPTIONS if options.get(name) not in (None, "", [])]
    return [
        *(f"{READ_SPECS[name].label}: {text(name)}" for name in given),
        *(f"{column} is {kind}" for column, kind in options.get("types", {}).items()),
        *(
            f"{' and '.join(codes)} means missing in {column}"
            for column, codes in options.get("column_missing", {}).items()
        ),
    ]


def typed_options(options: dict[str, Any]) -> dict[str, Any]:
    """A separator goes by its name, since a tab or a space would not show."""
    return options | {"separator": _named("separator", options.get("separator"))}


def _named(name: str, value: Any) -> Any:
    return READ_SPECS[name].choices.get(value, value)


def _bullets(notes: list[str]) -> html.Ul:
    return html.Ul([html.Li(note) for note in notes], className="notes")


def _field(name: str) -> Any:
    spec = READ_SPECS[name]
    shared: dict[str, Any] = {
        "id": option_id(name),
        "label": spec.label,
        "description": spec.help,
        "inputWrapperOrder": BELOW,
    }
    if spec.kind == "codes":
        return dmc.TagsInput(value=[], splitChars=[], **shared)
    if name == "sheet":
        return dmc.Select(data=[], clearable=True, **shared)
    if spec.kind == "choice":
        choices: Any = [{"value": key, "label": label} for key, label in spec.choices.items()]
        return dmc.Select(data=choices, clearable=True, **shared)
    return dmc.TextInput(value="", debounce=True, **shared)


def _column_fields() -> list[Any]:
    types = list(READ_SPECS["types"].choices)
    return [
        dmc.Select(id=column_id("column"), label="Column", **of_columns(), placeholder="Choose"),
        dmc.Select(
            id=column_id("types"),
            label="Its type",
            data=types,
            clearable=True,
            placeholder="Automatic",
            disabled=True,
        ),
        dmc.TagsInput(
            id=column_id("column_missing"),
            label="Its missing codes",
            placeholder="Such as -99",
            splitChars=[],
            disabled=True,
        ),
    ]
