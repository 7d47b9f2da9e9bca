"""The question of which way of the outcome is good. callbacks/better.py keeps the answer."""

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.fit.fit import Fit
from ahb.heterogeneity.records import Better
from ahb.runs.run import Run
from ahb.wording.better import ANSWERS, better_question
from layouts.parts import div

# A store of "higher", "lower" or None. It changes once the answer has been kept with the run.
BETTER = "better"


def better_choice(run: Run, fit: Fit) -> html.Div:
    """At most one to a page. Read `BETTER` in callbacks, through `as_better`."""
    better = run.annotations.better
    radios = [dmc.Radio(label=text, value=value) for value, text in ANSWERS.items()]
    choice = dmc.RadioGroup(
        dmc.Group(radios, mt=6),
        id="better-choice",
        value=better,
        label=better_question(fit),
        description="Your answer changes only your own view." if run.shared else None,
    )
    return div("better-choice", dcc.Store(BETTER, data=better), choice)


def as_better(sent: object) -> Better | None:
    """What a browser sent. A reader's answer is only there, so the run cannot be asked."""
    return next((answer for answer in ANSWERS if answer == sent), None)
