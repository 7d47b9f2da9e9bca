"""Choosing a briefing, and running the search that it waits for."""

from dash import Input, Output, State, clientside_callback, html
from dash.exceptions import PreventUpdate

from ahb.fit.fit import Fit
from ahb.runs.run import Run
from callbacks.access import fills
from layouts.check_job import check_id, check_job, fingerprint


@fills("brief-search", Input("brief-prepare", "n_clicks"))
def search(run: Run, _fit: Fit, clicks: int | None) -> html.Div:
    """The job starts once it shows. A visit for any other download should not start it."""
    if not clicks:
        raise PreventUpdate
    return check_job(run.annotations, "heterogeneity")


# After a cancel or a failure the briefing is offered too. It then says what it lacks.
clientside_callback(
    f"""(result, running, idle) => result == null
        ? dash_clientside.no_update
        : result === {fingerprint(None)} && (running || idle)""",
    Output("brief-download", "hidden"),
    Input(check_id("result", "heterogeneity"), "data", allow_optional=True),
    Input(check_id("running", "heterogeneity"), "data", allow_optional=True),
    Input(check_id("controls", "heterogeneity"), "hidden", allow_optional=True),
)
clientside_callback(
    "(mode, addresses) => [addresses[mode], mode === 'brief']",
    Output("brief-download", "href"),
    Output("brief-records", "hidden"),
    Input("brief-mode", "value"),
    State("brief-addresses", "data"),
)
