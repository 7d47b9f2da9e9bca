"""The one look of every figure: colours, template, toolbar, and the escaping of users' text."""

import html
from importlib.resources import files
from typing import Any

import plotly.graph_objects as go

from ahb.wording.text import isolated, text_lines, without_isolates

# The arms are Okabe and Ito's vermilion and blue. They also differ in shape.
TREATED = "#d55e00"
CONTROL = "#0072b2"
ARM_COLOURS = {True: TREATED, False: CONTROL}
ARM_SYMBOLS = {True: "diamond", False: "circle"}

INK = "#1c2733"
MUTED = "#5b6878"
FAINT = "#b9c2cd"
GRIDLINE = "#e9edf2"
PAPER = "#ffffff"
ACCENT = "#0f766e"  # boxes and bins
WARNING = "#9a5b00"
FONT = 'Inter, -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, Helvetica, Arial, sans-serif'

MOST_SVG_POINTS = 2_000
MOST_POINTS = 20_000

_AXIS = {
    "gridcolor": GRIDLINE,
    "linecolor": FAINT,
    "zeroline": False,
    "automargin": True,
    "tickfont": {"color": MUTED, "size": 12},
    "title": {"font": {"color": MUTED, "size": 13}, "standoff": 10},
    "separatethousands": True,
    "exponentformat": "none",
}
TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": FONT, "size": 13, "color": INK},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "colorway": [ACCENT, TREATED, CONTROL, MUTED, "#cc79a7", "#e69f00"],
        "margin": {"l": 56, "r": 16, "t": 36, "b": 48},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": PAPER,
            "bordercolor": FAINT,
            "font": {"family": FONT, "size": 12, "color": INK},
            "align": "left",
        },
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "font": {"size": 12},
            "itemsizing": "constant",
        },
        "modebar": {"bgcolor": PAPER, "color": FAINT, "activecolor": INK},
    }
)

# For a figure that is resized, after which Plotly can leave its usual legend over the points.
LEGEND_ON_TOP = {"yref": "container", "y": 1, "yanchor": "top"}

ADAPTER = files("ahb.plots").joinpath("adapter.js").read_text("utf-8")

# The default toolbar offers to upload the user's data.
CONFIG: dict[str, Any] = {
    "showSendToCloud": False,
    "displaylogo": False,
    "responsive": True,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
    "toImageButtonOptions": {"filename": "ahb", "scale": 2},
}


def escape(text: object) -> str:
    """Users' text for a title, tick or tooltip, where Plotly acts on tags, %{y} and $TeX$."""
    return html.escape(str(text), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def shortened(text: object, most: int) -> str:
    """Users' text, cut to fit a tick or a title, and escaped."""
    plain = without_isolates(text)
    if len(plain) > most:
        return escape(isolated(f"{plain[: most - 1]}…"))
    return escape(isolated(text) if plain == str(text) else text)


def wrapped(text: str, width: int = 60) -> str:
    """A title or a tooltip with users' text in it, escaped and on as many lines as it needs."""
    return "<br>".join(map(escape, text_lines(text, width)))


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def arm_marker(treated: bool, size: float, opacity: float = 1) -> dict[str, Any]:
    # A marker's own `opacity` makes a layer of each SVG point, which slows the whole page.
    colour = translucent(ARM_COLOURS[treated], opacity)
    return {"color": colour, "symbol": ARM_SYMBOLS[treated], "size": size}


def left_out_marker(size: float) -> dict[str, Any]:
    """For points outside a selection: smaller as well as grey."""
    return {"color": translucent(FAINT, 0.7), "size": 0.65 * size}


def new_figure(**layout: Any) -> go.Figure:
    return go.Figure(layout={"template": TEMPLATE, **layout})
