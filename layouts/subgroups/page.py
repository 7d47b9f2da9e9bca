"""The Subgroups tab: for whom does it work?"""

from dash import html

from ahb.fit.fit import Fit
from ahb.runs.run import Run
from layouts.parts import div
from layouts.subgroups.forest import forest_card
from layouts.view import View


def subgroups_page(view: View, run: Run, fit: Fit) -> html.Div:
    return div("stack checks", forest_card(view, run, fit))
