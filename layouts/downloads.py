"""Where assets/share/downloads.js shows a download's refusal, or its job."""

from dash import html

from layouts.check_job import job_slot
from layouts.parts import div


def download_problem() -> html.Div:
    return html.Div(id="download-problem", className="notice error", role="alert", hidden=True)


def download_job() -> html.Div:
    """It stays at the foot of the window, since the link may be anywhere on a long page."""
    return div("download-bar", *job_slot("download", className="card"))
