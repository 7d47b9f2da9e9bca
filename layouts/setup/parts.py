"""What the form's cards share."""

from typing import Any

from dash import html

from layouts.parts import searchable

BELOW = ["label", "input", "description"]


def fold_of_fields(title: str, name: str, *content: Any) -> html.Details:
    """Its title is followed by what is set inside, which a callback puts in `<name>-set`."""
    summary = html.Summary([title, html.Span(id=f"{name}-set", className="what-is-set")])
    return html.Details([summary, html.Div(list(content))], id=f"{name}-fold", className="fold")


def of_columns() -> dict[str, Any]:
    """For a select of columns, whose options may have a `note`: the column's label."""
    return searchable() | {"data": [], "renderOption": {"function": "withNote"}}
