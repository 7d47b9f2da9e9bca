"""Where assets/share/downloads.js shows a download's refusal, or its job."""

from dash import dcc, html

from layouts.parts import div


def download_problem() -> html.Div:
    return html.Div(id="download-problem", className="notice error", role="alert", hidden=True)


def download_job() -> html.Div:
    """It stays at the foot of the window, since the link may be anywhere on a long page."""
    stores = [dcc.Store("download-asked"), dcc.Store("download-ready")]
    return div("download-bar", *stores, html.Div(id="download-job", className="card"))
