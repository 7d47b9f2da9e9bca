"""Step 2: matching."""

from typing import Any

from dash import html

from ahb.lessons.confounding import COUNTS, Twins
from ahb.lessons.rounding import adding_up
from ahb.plots.lessons.canvas import show
from layouts.learn.controls import Slider, unit_button
from layouts.learn.parts import DIVIDER, controls, lesson, live_figure, number, numbers, says
from layouts.view import View

TWINS = Slider("twins", "Twins", COUNTS, 10)


def twins_step(view: View) -> html.Div:
    prose = [
        says(
            "Take one treated unit, and find the controls whose [covariate|covariates] are "
            "closest to its own."
        ),
        says(
            "Their mean outcome stands in for the outcome that we never saw. Subtract it, and you "
            "have an estimate of that unit’s effect. The mean of these over all the treated "
            "estimates the [ATT]."
        ),
        says(
            "Few twins give a noisy mean. Many reach out to units that are no longer alike. *So "
            "how close is close enough?*"
        ),
        says("Click a treated unit to match it.", className="aside"),
    ]
    label = "A treated unit joined to its nearest controls, and their outcomes"
    return lesson(
        prose, controls(TWINS.slider(view), unit_button(view)), live_figure("twins", label)
    )


def twins_readout(match: Twins) -> list[Any]:
    count = len(match.twins)
    theirs = "Its twin’s" if count == 1 else f"Mean of {count} twins"
    own, less = adding_up(match.difference, match.outcome, -match.twins_mean)
    return [
        numbers(
            number(f"Unit {match.unit}’s outcome", show(own), "outcome"),
            "−",
            number(theirs, show(-less), "twins-mean"),
            "=",
            number("Estimate", show(match.difference), "difference", "ours"),
            DIVIDER,
            number("True effect", show(match.true_effect), "true-effect"),
        ),
        says(
            "Over all treated units this subtraction averages ",
            html.Strong(show(match.average), id="average"),
            f". The truth is {show(match.study.att)}, and the naive difference "
            f"{show(match.study.naive)}.",
        ),
    ]
