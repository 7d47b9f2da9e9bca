"""Step 1: the problem."""

from typing import Any

from dash import html

from ahb.lessons.confounding import SAMPLE_SIZE, STRENGTHS, Confounded
from ahb.lessons.rounding import adding_up
from ahb.plots.lessons.canvas import show
from layouts.glossary import term
from layouts.learn.controls import Slider
from layouts.learn.parts import controls, lesson, live_figure, number, numbers, says
from layouts.view import View

CONFOUNDING = Slider("confounding", "Confounding", STRENGTHS, 1.5)
_ASSUMPTIONS = (
    ("Nothing hidden.", " Whatever affects both treatment and outcome was measured, beforehand."),
    (term("overlap", "Overlap."), " Units like each treated one could have gone untreated."),
    ("No interference.", " One unit’s treatment does not change another’s outcome."),
)


def problem_step(view: View) -> html.Div:
    prose = [
        says(
            "Each [unit] has an outcome with treatment and one without. The effect is their "
            "difference, but we only ever see one of the two."
        ),
        says(
            "Comparing the treated with the [control|controls] misleads when a [confounder] "
            "raises both the outcome and the chance of treatment. Move the slider."
        ),
        html.H2("Matching can repair this, if"),
        html.Ul([html.Li([html.Strong(name), text]) for name, text in _ASSUMPTIONS]),
    ]
    label = "Outcomes against x1, and the naive difference against the strength of confounding"
    return lesson(prose, controls(CONFOUNDING.slider(view)), live_figure("problem", label))


def problem_readout(study: Confounded) -> list[Any]:
    reason = (
        "Treatment is a coin toss here, so the head start is only chance."
        if study.strength == 0
        else "Units high on x1 (and on x2) are treated more often, and would do better anyway."
    )
    att, head_start = adding_up(study.naive, study.att, study.head_start)
    return [
        numbers(
            number(["True effect (", term("ATT"), ")"], show(att), "att"),
            "+",
            number("Head start of the treated", show(head_start), "head-start"),
            "=",
            number("Naive difference", show(study.naive), "naive", "theirs"),
        ),
        says(
            f"{reason} The {SAMPLE_SIZE} units are simulated, so we can show some unseen outcomes."
        ),
    ]
