"""The table as it was read: each column's profile, and the first rows."""

from typing import Any

import numpy as np
import pandas as pd
from dash import html

from ahb.tables.covariate import Covariate
from ahb.tables.labels import column_labels
from ahb.tables.profile import ColumnProfile
from layouts.parts import card, column, grid

_FIRST_ROWS = 20
_MOST_CHARACTERS = 200
_MOST_ROWS_IN_SIGHT = 14


def preview_card() -> html.Div:
    return html.Div(id="preview", className="stack")


def preview(table: pd.DataFrame, profiles: list[ColumnProfile]) -> list[Any]:
    labels = column_labels(table)
    label = column("label", "Label", flex=3, minWidth=120, tooltipField="label")
    columns = [
        column("name", "Column", flex=2, minWidth=100, tooltipField="name"),
        *([label] if any(profile.name in labels for profile in profiles) else []),
        column("kind", "Type", minWidth=76),
        column("missing", "Missing", numeric=True, minWidth=96),
        column("bars", "Distribution", cellRenderer="Distribution", minWidth=100, maxWidth=150),
        column("values", "Values", flex=3, minWidth=150, tooltipField="values"),
    ]
    profile_grid = grid(
        "profiles",
        [each | {"sortable": False} for each in columns],
        _height(len(profiles)),
        [
            _profile_row(profile, table.iloc[:, k]) | {"label": labels.get(profile.name, "")}
            for k, profile in enumerate(profiles)
        ],
    )
    head = table.head(_FIRST_ROWS)
    row_columns = [
        column(f"c{k}", profile.name, _kind(profile, table.iloc[:, k]) == "number", sortable=False)
        for k, profile in enumerate(profiles)
    ]
    rows = [
        {f"c{k}": _cell(cell) for k, cell in enumerate(cells)}
        for cells in head.itertuples(index=False)
    ]
    return [
        card("Columns", profile_grid),
        card("First rows", grid("first-rows", row_columns, _height(min(7, len(rows))) + 14, rows)),
    ]


def _height(rows: int) -> int:
    return 40 + 32 * max(2, min(rows, _MOST_ROWS_IN_SIGHT))


def _cell(cell: Any) -> str:
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return ""
    if isinstance(cell, pd.Timestamp):
        return str(cell).removesuffix(" 00:00:00")
    return f"{cell:.12g}" if isinstance(cell, float) else str(cell)[:_MOST_CHARACTERS]


def _kind(profile: ColumnProfile, cells: pd.Series) -> str:
    """Digits that were kept as typed, such as an ID of "001", are text."""
    as_typed = (
        profile.kind == "number" and profile.distinct and pd.api.types.is_string_dtype(cells.dtype)
    )
    return "text" if profile.unusable or as_typed else profile.kind


def _profile_row(profile: ColumnProfile, cells: pd.Series) -> dict[str, Any]:
    kind = _kind(profile, cells)
    if kind == "text" and not profile.unusable:
        examples = ", ".join(map(_cell, cells.dropna().head(2)))
        values = f"{examples}, … (as a covariate, a number)"
    elif profile.top_levels:
        values = ", ".join(f"{level} ({count:,})" for level, count in profile.top_levels[:4])
        values += f" and {profile.distinct - 4:,} more" * (profile.distinct > 4)
    else:
        ends = [end for end in (profile.low, profile.high) if end is not None]
        numbers = np.array([end for end in ends if not isinstance(end, str)], float)
        show = Covariate(profile.name, "number").described(profile.name, numbers).text
        texts = [end if isinstance(end, str) else show(end) for end in ends]
        values = (" or " if profile.distinct == 2 else " to ").join(dict.fromkeys(texts))
    share = profile.missing / max(len(cells), 1)
    percent = "<1%" if share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
    return {
        "name": profile.name,
        "kind": kind,
        "missing": f"{profile.missing:,} ({percent})" if profile.missing else "0",
        "bars": profile.bin_counts or [count for _, count in profile.top_levels],
        "values": values[:_MOST_CHARACTERS],
    }
