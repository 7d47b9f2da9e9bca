"""Table 1, a page of covariates at a time."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.fit.fit import Fit
from ahb.report.printed import Row
from ahb.report.table_one import table_one
from ahb.runs.run import Run
from layouts.addresses import run_address
from layouts.diagnostics.balance import segments
from layouts.facts import flagged, line
from layouts.parts import aria, caption, card, div, notes, waiting

_SUMMARIES = {"skewed": "Medians if skewed", "means": "Means", "medians": "Medians"}
_MEDIANS = {"means": False, "medians": True}
_COVARIATES_A_PAGE = 60


def table_one_card(run: Run, fit: Fit) -> Any:
    pages = -(-len(fit.study.covariates) // _COVARIATES_A_PAGE)
    switch = segments("table-one-summary", "How numbers are summarised", _SUMMARIES, "skewed")
    pager = dmc.Pagination(id="table-one-page", total=pages, value=1, size="sm", withControls=False)
    way_out = dcc.Link("Share and export", href=run_address(run, "share"))
    files = None if run.shared else caption("For Word, Excel and CSV, see ", way_out, ".")
    content = [
        div("spread", switch, files),
        waiting("table-one-holder"),
        html.Nav(pager, hidden=pages < 2, **aria(label="Pages of Table 1")),
    ]
    return card(
        "Table 1",
        html.Details(
            [html.Summary("Show the table", id="table-one-fold"), div("stack", *content)],
            className="fold",
        ),
        lead="Each covariate in each arm, before and after matching, as a paper prints it.",
        id="table-one-card",
    )


def table_one_view(fit: Fit, summary: str, page: int) -> list[Any]:
    """Nothing is withheld: whoever sees this page can also see the records."""
    table = table_one(fit, _MEDIANS.get(summary), small_groups=True)
    starts = [k for k, row in enumerate(table.rows) if not row.indented]
    sizes = len(starts) - len(fit.study.covariates)  # the rows of counts, which every page repeats
    cuts = [*starts[sizes::_COVARIATES_A_PAGE], len(table.rows)]
    page = min(max(page, 1), len(cuts) - 1)
    rows = (*table.rows[:sizes], *table.rows[cuts[page - 1] : cuts[page]])
    spans = [html.Th(title, colSpan=n, scope="colgroup") for title, n in table.spans]
    head = [
        html.Tr([html.Td(), *spans], className="spans"),
        html.Tr([html.Th(title, scope="col") for title in (table.stub, *table.titles)]),
    ]
    body = [_line(row, 1 + len(table.columns)) for row in rows]
    whole = html.Table([html.Thead(head), html.Tbody(body)], id="table-one", className="facts")
    return [
        html.Div(
            whole, className="sideways", tabIndex=0, role="group", **aria(label=table.caption)
        ),
        notes(table.notes),
    ]


def _line(row: Row, columns: int) -> html.Tr:
    if not row.cells:
        return html.Tr(html.Th(row.label, colSpan=columns))
    cells = *row.cells[:-1], flagged(row.cells[-1], row.over)
    return line(row.label, *cells, className="indented" if row.indented else None)
