"""The Subgroups tab: for whom does it work?"""

from dash import html

from ahb.fit.fit import Fit
from ahb.runs.run import Run
from layouts.check_job import check_job
from layouts.doubts import doubts_holder
from layouts.parts import card, div, lead
from layouts.subgroups.for_whom import answer_view, findings_view
from layouts.subgroups.forest import forest_card
from layouts.view import View


def subgroups_page(view: View, run: Run, fit: Fit) -> html.Div:
    annotations = run.annotations
    found = annotations.heterogeneity
    answer = card(
        "Do effects differ?",
        lead(
            "Estimates for single [unit|units] differ even where the effect is the same for all. "
            "This tests whether there is more to it than [chance]."
        ),
        html.Div(answer_view(fit, found), id="differ-result", className="stack check-result"),
        check_job(annotations, "heterogeneity"),
        doubts_holder(),
        id="differ-card",
    )
    findings = html.Div(findings_view(run, fit, found), id="for-whom", className="stack")
    return div("stack checks", answer, findings, forest_card(view, run, fit))
