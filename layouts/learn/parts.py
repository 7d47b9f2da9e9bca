"""The pieces that every step is made of."""

from typing import Any

from dash import dcc, html

from ahb.lessons.rounding import DECIMALS, adding_up, shown_difference
from ahb.lessons.scoring import Scored
from ahb.plots import theme
from ahb.plots.lessons.canvas import show
from layouts.glossary import explained, term
from layouts.parts import aria, div

_BLANK = {"data": [], "layout": {"xaxis": {"visible": False}, "yaxis": {"visible": False}}}
DIVIDER: Any = html.I(className="divider")


def lesson(prose: list[Any], *stage: Any) -> html.Div:
    """A few sentences beside the card that holds the figure."""
    return div(
        "lesson",
        html.Div(prose, className="prose"),
        html.Section(list(stage), className="card stage"),
    )


def says(*content: Any, **options: Any) -> html.P:
    return html.P(explained(*content), **options)


def controls(*content: Any) -> html.Div:
    return html.Div(list(content), className="lesson-controls")


def live_figure(name: str, label: str, wait: str = "Computing…", **config: Any) -> html.Div:
    """The figure `<name>-plot` and its numbers, `<name>-readout`, which one callback fills.

    `wait` covers the figure for as long as that callback is noticeably slow.
    """
    options: Any = theme.CONFIG | {"displayModeBar": False} | config
    graph = dcc.Graph(f"{name}-plot", figure=_BLANK, config=options, style={"height": "100%"})
    return div(
        "live-figure",
        html.Div(graph, className="plot", role="group", **aria(label=label)),
        html.Div(id=f"{name}-readout", className="readout", role="status"),
        html.Div(wait, className="waiting"),
    )


def number(label: Any, value: str, number_id: str, tone: str = "") -> html.Div:
    return div(f"number {tone}".strip(), html.Span(label), html.Strong(value, id=number_id))


def numbers(*items: Any) -> html.Div:
    """Large numbers in a row. A string between two is an operator."""
    row: list[Any] = [html.B(item) if isinstance(item, str) else item for item in items]
    return div("numbers", *row)


def margin(box: Scored, other: Scored) -> str:
    """How far apart two objectives are that differ, as their digits on show have it."""
    apart = abs(shown_difference(box.objective, other.objective))
    return show(apart) if apart else f"less than {show(10**-DECIMALS)}"


def objective_sum(box: Scored) -> list[html.Div | str]:
    costly = len(box.rows) - box.rewarding
    reward, cost = adding_up(box.objective, box.reward, box.cost)
    return [
        number(f"Rewards ({box.rewarding})", show(reward), "reward"),
        "+",
        number(f"Costs ({costly})", show(cost), "cost"),
        "=",
        number(term("objective", "Objective"), show(box.objective), "objective", "ours"),
    ]
