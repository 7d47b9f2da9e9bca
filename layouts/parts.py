"""The small pieces that pages are made of. Text given to them is shown as text, never as markup."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import dash_ag_grid as dag
import dash_mantine_components as dmc
import plotly.graph_objects as go
from dash import dcc, html

from ahb.amounts import SIGNED_MONEY
from ahb.plots import theme
from ahb.wording.options import as_fields
from layouts.glossary import explained
from layouts.view import View, control_id

Tone = Literal["error", "warning", "info", "good"]
_TONE_NAMES = {"error": "Problem", "warning": "Warning", "info": "Note", "good": "Ready"}
_MOST_OPTIONS_UNSEARCHED = 12
Row = dict[str, Any]
ROWS_A_PAGE = 50
QUIET: dict[str, Any] = {"disable_n_clicks": True}  # or Dash would hear of every click
_ROW_CLASSES = {
    "is-selected": "isSelectedUnit(params)",
    "is-unit": "isUnit(params)",
    "is-outside": "isOutside(params)",
}


def aria(**attributes: str) -> dict[str, Any]:
    return {f"aria-{name}": value for name, value in attributes.items()}


def data(**attributes: object) -> dict[str, Any]:
    """What a page's script acts on."""
    return {f"data-{name}": value for name, value in attributes.items()}


def div(class_name: str, *children: Any, **options: Any) -> html.Div:
    return html.Div(list(children), className=class_name, **options)


def icon(name: str) -> html.Span:
    """One of assets/icons, in the colour of the text."""
    mask = {"maskImage": f"url(/assets/icons/{name}.svg)"}
    return html.Span(className="icon", style=mask, **aria(hidden="true"))


def unbroken(*content: Any) -> list[Any]:
    """Running text in which no amount is parted from its sign."""
    return [
        html.Span(part, className="unbroken") if at % 2 else part
        for each in content
        for at, part in enumerate(SIGNED_MONEY.split(each) if isinstance(each, str) else [each])
    ]


def notice(tone: Tone, *content: Any) -> html.Div:
    return div(
        f"notice {tone}",
        icon(tone),
        html.Span(f"{_TONE_NAMES[tone]}: ", className="sr"),
        html.Div(
            unbroken(*(as_fields(part) if isinstance(part, str) else part for part in content))
        ),
        role="alert" if tone == "error" else "status",
    )


def card(title: str, *content: Any, lead: str = "", tools: Any = None, **options: Any) -> Any:
    heading = html.Div(
        [html.H2(title), html.P(explained(lead), className="lead") if lead else None]
    )
    header = html.Header([heading, html.Div(tools, className="tools")])
    return html.Section([header, *content], className="card", **options)


def folded(title: str, *content: Any, **options: Any) -> html.Details:
    return html.Details([html.Summary(title), html.Div(list(content))], className="fold", **options)


def searchable(options: int | None = None) -> dict[str, Any]:
    """For a select of many or unknown `options`: type part of a name, and Enter takes the best."""
    if options is not None and options <= _MOST_OPTIONS_UNSEARCHED:
        return {}
    search = {"filter": {"function": "bestMatches"}, "selectFirstOptionOnChange": True}
    return {"searchable": True, "limit": 200} | search


def dead_end(title: str, message: str) -> html.Div:
    """A whole page that could not be shown."""
    way_out = dcc.Link("Start a new analysis", href="/")
    return div("card narrow", html.H1(title), notice("error", message), way_out)


def grid(
    grid_id: str,
    columns: list[Row],
    height: int | None,
    rows: list[Row] | None = None,
    row_height: int = 32,
) -> dag.AgGrid:
    """Without `rows` it pages on the server. A row with a `unit` selects it on click or Enter."""
    paged = {"cacheBlockSize": ROWS_A_PAGE, "maxBlocksInCache": 20}
    source: dict[str, Any] = {"rowModelType": "infinite"} if rows is None else {"rowData": rows}
    leave = {"function": "leaveGrid(params)"}
    return dag.AgGrid(
        id=grid_id,
        columnDefs=columns,
        defaultColDef={"flex": 1, "minWidth": 96, "suppressMovable": True, "cellDataType": False},
        dashGridOptions={
            "suppressFieldDotNotation": True,
            "suppressContentVisibilityAuto": True,  # or one out of sight has no cells to read out
            "rowHeight": row_height,
            "headerHeight": 36,
            "rowBuffer": 2,
            "animateRows": False,
            "tooltipShowDelay": 400,
            "tabToNextCell": leave,
            "tabToNextHeader": leave,
            **(paged | {"maxConcurrentDatasourceRequests": 4} if rows is None else {}),
        },
        rowClassRules=_ROW_CLASSES,
        eventListeners={"cellClicked": ["pickRow(params)"], "cellKeyDown": ["pickRow(params)"]},
        style={"height": height or "auto"},
        className="grid",
        **source,
    )


def column(field: str, title: str, numeric: bool = False, **options: Any) -> dict[str, Any]:
    """Wide enough for its title, within reason."""
    width = min(200, max(80, 36 + 7 * len(title)))
    aligned = {"type": "rightAligned"} if numeric else {}
    named = {"field": field, "headerName": title, "headerTooltip": title, "minWidth": width}
    return named | aligned | options


def picker(
    view: View,
    key: str,
    label: str,
    default: str,
    names: Sequence[str] | Mapping[str, str],
    width: int | None = None,
) -> dmc.Select:
    """Its choice is kept in the address. A mapping gives each name's label."""
    labels = names if isinstance(names, Mapping) else {name: name for name in names}
    return dmc.Select(
        id=control_id(key),
        label=label,
        value=view.track(key, default, list(names)),
        data=[{"value": name, "label": text} for name, text in labels.items()],
        comboboxProps={"width": "max-content", "position": "bottom-start"},
        allowDeselect=False,
        **searchable(len(names)),
        size="xs",
        className="picker",
        styles={"input": {"width": width}} if width else {},
    )


def holder(holder_id: str, content: Any) -> html.Div:
    """A place whose content a callback may replace."""
    return html.Div(content, id=holder_id, className="stack filled")


def waiting(holder_id: str) -> html.Div:
    return holder(holder_id, html.Div("Loading…", className="waiting"))


def lead(*content: Any) -> html.P:
    return html.P(explained(*content), className="lead")


def caption(*content: Any, **options: Any) -> html.P:
    return html.P(unbroken(*content), className="caption", **options)


def notes(texts: Iterable[str]) -> html.Ul | None:
    items = [html.Li(unbroken(as_fields(text))) for text in texts]
    return html.Ul(items, className="notes caption") if items else None


def drawn(plot_id: str, label: str, figure: go.Figure) -> html.Div:
    """A figure at the height that it asks for."""
    config: Any = theme.CONFIG
    graph = dcc.Graph(plot_id, figure=figure, config=config, style={"height": figure.layout.height})
    return html.Div(graph, className="plot", role="group", **aria(label=label))
