"""A run's "Share and export" page: the reports, the link, the tables and the saved run."""

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.diagnostics.characteristics import quantities, skewed
from ahb.errors import InputError
from ahb.exports.catalogue import EXPORTS
from ahb.fit.fit import Fit
from ahb.report.disclosure import FEWEST_PEOPLE
from ahb.report.page import check_report
from ahb.runs.run import Run
from ahb.storage.annotations import Annotations
from ahb.wording.text import column_label
from layouts.addresses import export_address, saved_run_address
from layouts.downloads import download_job, download_problem
from layouts.parts import aria, card, data, div, notice
from layouts.share.briefing import BRIEFINGS, briefing_card
from layouts.view import View

REPORTS = {
    "report": "Aggregates only",
    "report-pinned": "With pinned units",
    "report-groups": "With pinned units and their whole groups",
    "report-all": "With all units",
}
_FOR_PUBLICATION = [what for what, each in EXPORTS.items() if each.is_for_publication]
_ENDINGS = {"docx": "Word", "xlsx": "Excel", "csv": "CSV", "py": "Python", "html": "HTML"}
_REPORT_LEAD = "One HTML file that opens offline and prints well."


def share_page(view: View, run: Run, fit: Fit) -> html.Div:
    problem = download_problem()
    if run.shared:
        rows = [_export_row(run, what) for what, each in EXPORTS.items() if each.is_for_readers]
        lead = "Tables, and files that hold individual records, come only from the run's author."
        return div("stack", problem, card("Downloads", _files(rows), lead=lead))
    with_cards = {*BRIEFINGS, *REPORTS, *_FOR_PUBLICATION}
    rest = {w: each for w, each in EXPORTS.items() if w not in with_cards}
    tables = [_export_row(run, w) for w, each in rest.items() if "csv" in each.formats]
    others = [_export_row(run, w) for w, each in rest.items() if "csv" not in each.formats]
    saved = _file_row(
        "The saved run",
        "Opens in AHB with its labels, pins and checks. It holds your whole table, every column.",
        [_download(".ahb file", saved_run_address(run), "The saved run")],
    )
    cards = [
        briefing_card(run, fit),
        _report_card(run, fit),
        _paper_card(run, fit),
        card("Tables of records", _files(tables), lead="Each of these holds individual records."),
        div(
            "stack",
            _link_card(fit),
            card(
                "Keep and reproduce",
                _files([saved, *others]),
                html.P("Each figure's toolbar saves it as PNG or SVG.", className="caption"),
            ),
        ),
    ]
    return div("stack", problem, html.Div(cards, className="share-cards"), download_job())


def reach_note(has_passcode: bool) -> str:
    if has_passcode:
        return "A reader also needs this server's passcode."
    return (
        "This server answers only on this computer, so the link opens only here. To reach "
        "others, send the report, or start AHB with --host."
    )


def _link_card(fit: Fit) -> html.Section:
    roles = fit.study.roles
    parts = ["ID", "treatment", "outcome"]
    parts += ["follow-up time"] * bool(roles.time_columns)
    parts += ["sampling weight"] * (roles.sample_weight is not None)
    exposed = notice(
        "warning",
        html.Strong("Whoever has the link can see and copy every analysed record: "),
        f"its {', '.join(parts)} and covariates, with your pins, notes and checks, and the "
        "effects on further outcomes.",
    )
    limits = [
        html.Li("Readers get no other column, no table export and no .ahb file."),
        html.Li("Revoking stops the link at once. It cannot take back what was copied."),
        html.Li(id="link-reach"),
    ]
    link = [
        dmc.TextInput(id="link-text", value="", readOnly=True, **aria(label="The link")),
        html.Button("Copy", id="link-copy", className="button"),
    ]
    controls = [
        html.Div(link, id="link-holder", hidden=True),
        dmc.Button("Create a link", id="link-button", variant="default"),
    ]
    return card(
        "Read-only link",
        exposed,
        html.Ul(limits, className="notes caption"),
        html.Div(controls, className="link-controls"),
        lead="Lets someone explore this run on this server, and change nothing.",
    )


def _paper_card(run: Run, fit: Fit) -> html.Section:
    """assets/share/downloads.js adds these choices to the addresses that can use them."""
    medians = dmc.MultiSelect(
        id="paper-medians",
        label="Give median (IQR), and not mean (SD), for",
        description="At first, the skewed numbers. The report's Table 1 follows this too.",
        data=[{"value": name, "label": column_label(fit, name)} for name in quantities(fit)],
        value=list(skewed(fit)),
        searchable=True,
        clearable=True,
        hidePickedOptions=True,
        clearButtonProps={"aria-label": "Give means for all"},
    )
    small_groups = dmc.Checkbox(
        id="paper-small-groups",
        label="Show small groups",
        description=f"Otherwise figures that rest on fewer than {FEWEST_PEOPLE} people are pooled "
        "or withheld, as in the report.",
        checked=False,
        radius="sm",
    )
    warning = notice("warning", "These files may now identify people. Check them before you share.")
    return card(
        "For publication",
        _files([_export_row(run, what) for what in _FOR_PUBLICATION]),
        html.Div(medians, hidden=not quantities(fit)),
        small_groups,
        html.Div(warning, id="paper-warning", hidden=True),
        html.Div(id="paper-choices", hidden=True),
        lead="Tables with captions and notes, ready for a manuscript. They hold no records.",
        id="paper-card",
    )


def _report_card(run: Run, fit: Fit) -> html.Section:
    modes, annotations = [], run.annotations
    for what, label in REPORTS.items():
        obstacle = _obstacle(fit, annotations, what)
        help_text = obstacle or EXPORTS[what].help
        modes.append(
            dmc.Radio(label=label, value=what, description=help_text, disabled=bool(obstacle))
        )
    choice = dmc.RadioGroup(
        html.Div(modes, className="modes"), id="report-mode", value="report", label="Who is in it"
    )
    records = notice(
        "warning", "This report holds people's records. Share it as you would the data."
    )
    return card(
        "Report",
        choice,
        html.Div(records, id="report-records", hidden=True),
        dcc.Store("report-addresses", data={w: export_address(run, w, "html") for w in REPORTS}),
        html.A(
            "Download the report",
            id="report-download",
            href=export_address(run, "report", "html"),
            className="button primary download",
            **data(options=" ".join(EXPORTS["report"].options)),
        ),
        lead=_REPORT_LEAD,
    )


def _obstacle(fit: Fit, annotations: Annotations, what: str) -> str | None:
    is_pinned = what in ("report-pinned", "report-groups")
    if is_pinned and not annotations.pins:
        return "No unit is pinned yet. Pin some on the Explore tab."
    try:
        check_report(fit, annotations.notes if is_pinned else {}, what == "report-all")
    except InputError as refusal:
        return str(refusal)
    return None


def _export_row(run: Run, what: str) -> html.Li:
    export = EXPORTS[what]
    links = [
        _download(name, export_address(run, what, ending), export.label, export.options)
        for ending, name in _ENDINGS.items()
        if ending in export.formats
    ]
    return _file_row(export.label, export.help, links)


def _file_row(title: str, help_text: str, links: list[html.A]) -> html.Li:
    words = [html.Strong(title), html.P(help_text, className="caption")]
    return html.Li([html.Div(words), html.Div(links, className="actions")])


def _files(rows: list[html.Li]) -> html.Ul:
    return html.Ul(rows, className="files")


def _download(text: str, address: str, subject: str, options: tuple[str, ...] = ()) -> html.A:
    """assets/share/downloads.js fetches it, so that a refusal shows in the page."""
    described = aria(label=f"{subject}: {text}") | data(options=" ".join(options))
    return html.A(text, href=address, className="button download", **described)
