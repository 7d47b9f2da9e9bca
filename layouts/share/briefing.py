"""The Share page's card for the briefing."""

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.errors import InputError
from ahb.exports.catalogue import EXPORTS
from ahb.fit.fit import Fit
from ahb.report.briefing.cases import check_cases
from ahb.runs.run import Run
from ahb.storage.annotations import Annotations
from layouts.addresses import export_address
from layouts.better import better_choice
from layouts.parts import card, data, div, notice

BRIEFINGS = {"brief": "No cases", "brief-pinned": "With the pinned units as cases"}


def briefing_card(run: Run, fit: Fit) -> html.Section:
    """Where the search for differing effects has not been run, the download waits for that job."""
    annotations = run.annotations
    is_ready, obstacle = bool(annotations.heterogeneity), _obstacle(fit, annotations)
    helps = {"brief": "Aggregates only.", "brief-pinned": obstacle or EXPORTS["brief-pinned"].help}
    modes = [
        dmc.Radio(
            label=label,
            value=what,
            description=helps[what],
            disabled=bool(obstacle) and EXPORTS[what].holds_records,
        )
        for what, label in BRIEFINGS.items()
    ]
    choice = dmc.RadioGroup(
        html.Div(modes, className="modes"), id="brief-mode", value="brief", label="Who is in it"
    )
    better = html.P(
        "Without an answer, the briefing calls no effect good or bad.", className="caption"
    )
    records = notice(
        "warning", "This briefing holds people's records. Share it as you would the data."
    )
    prepare = div(
        "brief-waiting",
        dmc.Button("Prepare the briefing", id="brief-prepare"),
        html.Span(
            "It first checks whether the effect differs between people.", className="caption"
        ),
    )
    return card(
        "Briefing",
        div("brief-choices", choice, div("stack", better_choice(run, fit), better)),
        html.Div(records, id="brief-records", hidden=True),
        dcc.Store("brief-addresses", data={w: export_address(run, w, "html") for w in BRIEFINGS}),
        None if is_ready else html.Div(prepare, id="brief-search"),
        html.A(
            "Download the briefing",
            id="brief-download",
            href=export_address(run, "brief", "html"),
            className="button primary download",
            hidden=not is_ready,
            **data(options=""),
        ),
        lead="One or two printed pages for a reader who knows no statistics: the finding, how far "
        "to trust it, and for whom it works. For a PDF, open the file and print it.",
        id="brief-card",
    )


def _obstacle(fit: Fit, annotations: Annotations) -> str | None:
    if not annotations.pins:
        return "No unit is pinned yet. Pin up to three on the Explore tab."
    try:
        check_cases(fit, annotations.notes)
    except InputError as refusal:
        return str(refusal)
    return None
