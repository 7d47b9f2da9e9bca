"""Tables and key figures, and what goes into their cells."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from dash import dcc, html

from ahb.fit.fit import Fit
from ahb.runs.run import Run
from ahb.wording.names import unit_names
from layouts.addresses import run_address
from layouts.parts import aria, icon

ABSENT = "–"


def line(head: Any, *cells: Any, **options: Any) -> html.Tr:
    """A table's row. A cell that is not a `Td` already is set as a number."""
    rest = [cell if isinstance(cell, html.Td) else html.Td(cell) for cell in cells]
    return html.Tr([html.Th(head, scope="row"), *rest], **options)


def words(content: Any, span: int = 1) -> html.Td:
    """A cell of running text."""
    return html.Td(content, colSpan=span, className="words")


def table(table_id: str, label: str, titles: Sequence[Any], rows: Sequence[html.Tr]) -> html.Div:
    """It scrolls sideways where it must, also from the keyboard."""
    heads = [t if isinstance(t, html.Th) else html.Th(t, scope="col") for t in titles]
    whole = html.Table(
        [html.Thead(html.Tr(heads)), html.Tbody(list(rows))], id=table_id, className="facts"
    )
    return html.Div(whole, className="sideways", tabIndex=0, role="group", **aria(label=label))


def words_title(title: Any) -> html.Th:
    return html.Th(title, scope="col", className="words")


def label_title(label: str) -> html.Span:
    """Over a column. A long label gets a few lines, and not one for each word."""
    return html.Span(label, className="label-title")


def figures(*items: tuple[str, Any, Any]) -> html.Dl:
    """Key numbers, each as (id, label, value)."""
    return html.Dl(
        [html.Div([html.Dt(label), html.Dd(value, id=name)]) for name, label, value in items],
        className="key-figures",
    )


def number(value: float | None, spec: str = ".2f") -> str:
    if value is None or pd.isna(value):
        return ABSENT
    return f"{value:z{spec}}".replace("-", "−")


def flagged(text: str, is_over: bool) -> Any:
    """A number past its usual limit gets a sign as well as a colour."""
    if not is_over:
        return text
    said = html.Span(" (over the usual limit)", className="sr")
    return html.Span([icon("warning"), text, said], className="flagged")


def unit_link(run: Run, fit: Fit, row: int) -> dcc.Link:
    name = unit_names(fit)[row]
    return dcc.Link(name, href=run_address(run, unit=name), title="Open its box in Explore")
