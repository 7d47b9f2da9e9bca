"""What the form's cards share."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import html

from layouts.parts import aria, searchable
from layouts.view import id_maker

BELOW = ["label", "input", "description"]
role_id = id_maker("role", "name")


def fold_of_fields(title: str, name: str, *content: Any) -> html.Details:
    """Its title is followed by what is set inside, which a callback puts in `<name>-set`."""
    summary = html.Summary([title, html.Span(id=f"{name}-set", className="what-is-set")])
    return html.Details([summary, html.Div(list(content))], id=f"{name}-fold", className="fold")


def of_columns() -> dict[str, Any]:
    """For a select of columns, whose options may have a `note`: the column's label."""
    return searchable() | {"data": [], "renderOption": {"function": "withNote"}}


def role_select(name: str, label: str, **options: Any) -> dmc.Select:
    defaults: dict[str, Any] = {"placeholder": "Choose", "allowDeselect": False, "data": []}
    return dmc.Select(id=role_id(name), label=label, **defaults | options)


def optional_column(name: str, label: str, to_clear: str, **options: Any) -> dmc.Select:
    """`to_clear` names the button that empties it."""
    clearable = {"clearable": True, "clearButtonProps": {"aria-label": to_clear}}
    return role_select(name, label, **{"placeholder": "None"} | clearable | of_columns() | options)


def segments(field_id: Any, label: str, choices: Mapping[str, str]) -> dmc.SegmentedControl:
    """A few choices side by side, each with its label. It starts on the first."""
    data: Any = [{"value": name, "label": text} for name, text in choices.items()]
    return dmc.SegmentedControl(
        id=field_id, data=data, value=next(iter(choices)), fullWidth=True, **aria(label=label)
    )
