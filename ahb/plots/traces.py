"""Scatter traces as plain dictionaries, which Plotly checks once. A name puts one in the legend."""

from typing import Any

import numpy as np

Trace = dict[str, Any]


def dots(x: Any, y: Any, marker: dict[str, Any], texts: Any = None, **options: Any) -> Trace:
    """`texts` show on hover, and must have been escaped."""
    hover = {} if texts is None else {"hovertext": texts, "hoverinfo": "text"}
    return _scatter(x, y, {"mode": "markers", "marker": marker} | hover | options)


def curve(
    x: Any, y: Any, colour: str, width: float = 3, dash: str = "solid", **options: Any
) -> Trace:
    line = {"color": colour, "width": width, "dash": dash}
    return _scatter(x, y, {"mode": "lines", "line": line} | options)


def lettering(x: Any, y: Any, texts: Any, position: Any, **font: Any) -> Trace:
    return _scatter(
        x, y, {"mode": "text", "text": texts, "textposition": position, "textfont": font}
    )


def segments(starts: np.ndarray, ends: np.ndarray, *style: Any, **options: Any) -> Trace:
    """Many straight lines as one curve. Both arrays are points by x and y."""
    x, y = np.stack([starts, ends, np.full(starts.shape, None)], axis=1).reshape(-1, 2).T
    return curve(x.tolist(), y.tolist(), *style, **options)


def _scatter(x: Any, y: Any, options: Trace) -> Trace:
    hover = {} if "hovertemplate" in options else {"hoverinfo": "skip"}
    return {"type": "scatter", "x": x, "y": y, "showlegend": "name" in options} | hover | options
