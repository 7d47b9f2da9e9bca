"""One unit above its matches under each method, with the values that differ marked."""

from typing import Any

import numpy as np
from dash import dcc, html

from ahb.baselines.one_unit import UNIT, UnitComparison, compare_unit
from ahb.diagnostics.landmarks import most_constrained
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.unit import unit_match
from ahb.runs.precomputed import is_ready
from ahb.runs.run import Run
from ahb.wording.counting import counting_note, outcome_cells, outcome_titles
from ahb.wording.matches import MARKS, difference_sentence, weight_text
from ahb.wording.names import row_named, unit_names
from ahb.wording.text import arm_label, column_label, isolated
from layouts.addresses import run_address
from layouts.check_job import awaited
from layouts.facts import figures, label_title, line, table, unit_link
from layouts.parts import caption, notes, notice, unbroken

_MOST_COVARIATES = 30


def matches_view(run: Run, fit: Fit, name: str) -> list[Any]:
    try:
        row = row_named(fit, name)
    except InputError as refusal:
        return [notice("error", str(refusal))]
    if not is_ready(run, fit, "neighbours", [["propensity", bool(fit.study.t[row])]]):
        return [awaited("neighbours", "matches-ready")]
    found, roles = compare_unit(fit, row), fit.study.roles
    shown = most_constrained(fit)[:_MOST_COVARIATES]
    methods = found.values.index.get_level_values("method").to_numpy()
    differs = found.differs[list(roles.covariates)].to_numpy()
    tallies = [
        (f"differing-{k}", f"{method}: values that differ", f"{marks.sum():,} of {marks.size:,}")
        for k, method in enumerate(dict.fromkeys(methods[1:]))
        for marks in [differs[methods == method]]
    ]
    outcome, *counted = outcome_titles(fit)
    labels = [f"Outcome: {outcome}", *counted, *(column_label(fit, name) for name in shown)]
    titles = ["Matched by", "Unit", "Weight", *map(label_title, labels)]
    rows = [_line(run, fit, found, place, shown) for place in range(len(methods))]
    heading = [
        html.H3(f"Unit {isolated(name)} · {arm_label(fit, fit.study.t[row])}", id="compared-unit"),
        dcc.Link(
            "See all its matches in Explore", href=run_address(run, unit=unit_names(fit)[row])
        ),
    ]
    covariates = len(roles.covariates)
    is_matched = fit.has_matches and "AHB" not in found.skipped
    return [
        html.Div(heading, className="spread"),
        figures(*tallies),
        table("matches", "The unit and its matches", titles, rows),
        html.P(unbroken(difference_sentence(fit, unit_match(fit, row))), id="compared-sum")
        if is_matched
        else None,
        caption(
            f"{MARKS} Each method shows its nearest units of the other arm",
            "; AHB shows its heaviest matches." if is_matched else ".",
            " The covariates that boxes constrain most come first.",
            f" These are {len(shown)} of {covariates:,}; the counts use all."
            * (len(shown) < covariates),
        ),
        caption(counting) if (counting := counting_note(fit)) else None,
        notes(f"{method}: {reason}" for method, reason in found.skipped.items()),
    ]


def _line(run: Run, fit: Fit, found: UnitComparison, place: int, shown: tuple[str, ...]) -> html.Tr:
    study, row = fit.study, int(found.rows[place])
    methods = found.values.index.get_level_values("method")
    method, is_first = methods[place], place == np.argmax(methods == methods[place])
    cells = []
    for name in shown:
        text = isolated(study.covariate(name).text(study.values(name)[row]))
        differs = found.differs[name].iloc[place]
        cells.append(html.Td(html.Mark(f"{text}*") if differs else text))
    return line(
        method if is_first else html.Span(method, className="sr"),
        unit_link(run, fit, row),
        "" if np.isnan(weight := found.weights[place]) else weight_text(weight),
        *outcome_cells(fit, row),
        *cells,
        className="chosen" if method == UNIT else "first" if is_first else "further",
    )
