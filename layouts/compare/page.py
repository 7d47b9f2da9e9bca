"""The Compare tab's frame. callbacks/compare/page.py fills it."""

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.diagnostics.landmarks import typical_row
from ahb.diagnostics.outcome_values import is_weighted
from ahb.fit.fit import Fit
from ahb.runs.run import Run
from ahb.wording.names import unit_names
from layouts.check_job import check_job
from layouts.compare.methods import comparison_view
from layouts.parts import aria, card, div, lead, waiting
from layouts.view import View


def compare_page(view: View, run: Run, fit: Fit) -> html.Div:
    view.track("unit", unit_names(fit)[typical_row(fit)])
    annotations = run.annotations
    found = comparison_view(fit, annotations.comparison)
    weighted = ", under the sampling weights" * is_weighted(fit.outcome)
    methods = card(
        "AHB beside other methods",
        lead(
            f"The [{fit.settings.estimand}] by other matching methods, on the same rows and "
            f"covariates{weighted}. Their agreement says nothing about a hidden [confounder]."
        ),
        html.Div(found, id="comparison-result", className="stack check-result"),
        check_job(annotations, "comparison"),
        id="comparison-card",
    )
    finder = dmc.TextInput(
        id="compare-unit", placeholder="Go to unit", w=130, size="xs", **aria(label="Go to unit")
    )
    unit = card(
        "One unit's matches under each method",
        lead(
            "Unlike people can share a [prognostic score] or a [propensity]. AHB's "
            "[match|matches] are the closest on the covariates themselves. The unit is the one "
            "selected in Explore."
        ),
        waiting("matches-holder"),
        dcc.Store("matches-ready"),
        tools=finder,
    )
    return div("stack checks", methods, unit)
