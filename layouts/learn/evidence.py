"""Step 7: real data, and the limits of every method."""

from typing import Any

from dash import html

from ahb.amounts import Amounts
from ahb.lessons.evidence import SURVEY, Evidence
from ahb.plots.lessons.canvas import show
from ahb.tables.examples import EXAMPLES
from layouts.glossary import term
from layouts.learn.controls import Choice
from layouts.learn.parts import DIVIDER, controls, lesson, live_figure, number, numbers, says
from layouts.view import View

CASE = Choice(
    "case",
    "Case",
    {
        "earnings": "1978 earnings",
        "placebo": "Placebo: 1975",
        "hidden": "Hidden confounder",
        "measured": "Once measured",
    },
)
_DOLLARS = Amounts(0, "$")
_SIMULATED = ("Effect on the simulated outcome", "Truth", show)
# The axis, the name of the right answer, and how amounts are written.
WORDS = {
    "earnings": ("Effect on 1978 earnings ($)", "Experiment", _DOLLARS),
    "placebo": ("Effect on 1975 earnings ($)", "Truth", _DOLLARS),
    "hidden": _SIMULATED,
    "measured": _SIMULATED,
}
_LESSONS = {
    "earnings": "Wide intervals hold it easily, and the experiment is itself uncertain (shaded).",
    "placebo": "Training cannot change earlier earnings, so an effect here is a warning: the "
    "other covariates do not make these men comparable. The 1978 run also matches on 1975 "
    "earnings, so this is not the size of its bias.",
    "hidden": "In this simulation x1 drives both treatment and outcome, and no method is given "
    "it. Agreeing with each other does not make them right.",
    "measured": "The same simulated units, with x1 among the covariates. What changed is what "
    "was measured, not the methods.",
}


def evidence_step(view: View) -> html.Div:
    prose = [
        says(
            "In the 1970s, places in a job training programme were given out at random. Swap the "
            "experiment’s controls for men from a national survey (the PSID), and see whether "
            "matching finds the same answer."
        ),
        says(
            "Then be suspicious. A [placebo test] asks for the programme’s effect on what the men "
            "earned in 1975, before it."
        ),
        says(
            "*No method can match on what nobody measured.* The last two cases hide a "
            "[confounder] in simulated data, and then give it back."
        ),
        says(f"Data: {EXAMPLES[SURVEY].credit}. Settings: the defaults.", className="aside"),
    ]
    wait = "Matching with every method. This takes a few seconds, once."
    label = "Each method’s estimate and interval, against the right answer"
    return lesson(prose, controls(CASE.buttons(view)), live_figure("evidence", label, wait))


def evidence_readout(evidence: Evidence, case: str) -> list[Any]:
    _, target, amount = WORDS[case]
    ours, naive = evidence.record("ahb"), evidence.record("naive")
    interval = ["AHB’s 95% ", term("interval")]
    held = f"{evidence.covering} of {len(evidence.matching)} matching methods"
    outcome = ""
    if case == "placebo":
        outcome = "AHB passes. " if ours["low"] <= 0 <= ours["high"] else "AHB fails. "
    return [
        numbers(
            number(target, amount(evidence.target), "target", "theirs"),
            number("Naive", amount(naive["estimate"]), "naive"),
            DIVIDER,
            number("AHB", amount(ours["estimate"]), "ahb-estimate", "ours"),
            number(interval, amount.interval(ours["low"], ours["high"]), "ahb-interval"),
        ),
        says(
            html.Strong(f"{outcome}{held} have {amount(evidence.target)} in their interval. "),
            _LESSONS[case],
            id="verdict",
        ),
    ]
