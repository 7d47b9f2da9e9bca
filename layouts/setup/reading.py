"""How the file was read, and the fields that correct it. They derive from `READ_SPECS`."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.findings import Finding
from ahb.runs.upload import Upload
from ahb.tables.reading import READ_SPECS, Reading
from layouts.parts import card, div, folded, notice, searchable
from layouts.view import id_maker

FILE_OPTIONS = [
    name for name, spec in READ_SPECS.items() if spec.kind not in ("types", "column_codes")
]
option_id = id_maker("read-option", "name")
holder_id = id_maker("read-option-holder", "name")


def reading_card(upload: Upload) -> html.Section:
    chosen = upload.draft("reading")
    fields = [html.Div(_field(name, chosen.get(name)), id=holder_id(name)) for name in FILE_OPTIONS]
    corrections = folded(
        "Correct how it is read",
        html.Div(fields, className="fields"),
        html.H3("One column"),
        html.Div(_column_fields(), className="fields"),
        div(
            "spread",
            html.P(id="column-corrections", className="caption"),
            dmc.Button("Undo these", id="undo-columns", variant="subtle", size="compact-sm"),
            id="column-corrections-holder",
            hidden=True,
        ),
        id="reading-fold",
        hidden=not upload.is_raw_file,
    )
    return card(
        "About this example" if upload.example else "How the file was read",
        dcc.Store("read-options", data=chosen),
        html.Div(html.Div("Reading…", className="waiting"), id="reading-notes", className="stack"),
        corrections,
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
    return "Automatic" if value is None else f"Automatic: {spec.choices.get(value, value)}"


def corrections_text(options: dict[str, Any]) -> str:
    types = [f"{column} is {kind}" for column, kind in options.get("types", {}).items()]
    codes = [
        f"{' and '.join(codes)} means missing in {column}"
        for column, codes in options.get("column_missing", {}).items()
    ]
    return f"Your corrections: {'; '.join(types + codes)}." if types or codes else ""


def _bullets(notes: list[str]) -> html.Ul:
    return html.Ul([html.Li(note) for note in notes], className="notes")


def _field(name: str, value: Any) -> Any:
    spec = READ_SPECS[name]
    shared: dict[str, Any] = {
        "id": option_id(name),
        "label": spec.label,
        "description": spec.help,
        "inputWrapperOrder": ["label", "input", "description"],
    }
    if spec.kind == "codes":
        return dmc.TagsInput(value=value or [], splitChars=[], **shared)
    if name == "sheet":
        return dmc.Select(value=value, data=[value] if value else [], clearable=True, **shared)
    if spec.kind == "choice":
        choices: Any = [{"value": key, "label": label} for key, label in spec.choices.items()]
        return dmc.Select(value=value, data=choices, clearable=True, **shared)
    return dmc.TextInput(value=value or "", debounce=True, **shared)


def _column_fields() -> list[Any]:
    types = list(READ_SPECS["types"].choices)
    return [
        dmc.Select(id="column", label="Column", **searchable(), placeholder="Choose"),
        dmc.Select(
            id="column-type",
            label="Its type",
            data=types,
            clearable=True,
            placeholder="Automatic",
            disabled=True,
        ),
        dmc.TagsInput(
            id="column-codes",
            label="Its missing codes",
            placeholder="Such as -99",
            splitChars=[],
            disabled=True,
        ),
    ]
