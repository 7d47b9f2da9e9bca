"""Step 5: from matches to weights to the average."""

from typing import Any

from dash import html

from ahb.diagnostics.balance import step_gaps
from ahb.lessons.average import Averaged
from ahb.lessons.rounding import adding_up
from ahb.plots.lessons.canvas import show
from ahb.wording.account import account
from layouts.glossary import explained, term
from layouts.learn.controls import Choice, unit_button
from layouts.learn.parts import DIVIDER, controls, lesson, live_figure, number, numbers, says
from layouts.view import View

STAGE = Choice(
    "stage", "Stage", {"matches": "1 Matches", "weights": "2 Weights", "average": "3 Average"}
)


def average_step(view: View) -> html.Div:
    stages = (
        "*Matches.* Inside its [box], a unit is compared with its closest controls, up to ten. "
        "Closer ones weigh more.",
        "*Weights.* Even the closest tend to miss on the same side. So every unit’s weights are "
        "tilted the same way, until the arms [balance].",
        "*Average.* Each unit’s [difference] from its matches is noisy. Their mean is the answer.",
    )
    prose = [
        html.Ol([html.Li(explained(stage)) for stage in stages]),
        says(
            "On the right is a Love plot: for each [covariate], the gap between the arms as an "
            "[SMD]. This study has ten confounders, and the default settings.",
            className="aside",
        ),
    ]
    label = "One unit’s matches or all units’ differences, beside the balance of each covariate"
    figure = live_figure("average", label, "Matching…")
    return lesson(prose, controls(STAGE.buttons(view), unit_button(view)), figure)


def average_readout(shown: Averaged, stage: str) -> list[Any]:
    fit, match, worst = shown.fit, shown.match, step_gaps(shown.fit).max()
    own, effect = fit.outcome.values[match.row], match.effect
    labels = f"Unit {shown.unit}’s outcome", "Its matches", "Difference"
    if stage == "matches":
        theirs = shown.by_likeness @ fit.outcome.values[match.matches]
        row = _subtraction(labels, own - theirs, own, theirs)
        text = (
            f"Matching alone takes the worst gap from {worst['unmatched']:.2f} to "
            f"{worst['matches']:.2f} standard deviations, and the average from "
            f"{show(fit.steps['unmatched'].estimate)} to {show(fit.steps['matches'].estimate)}."
        )
    elif stage == "weights":
        terms = own, effect["matched_outcome"], effect["adjustment"]
        row = _subtraction(labels, effect["difference"], *terms)
        text = (
            f"The same {len(match.matches)} people, at new weights (filled), which still add up to "
            f"100%. The worst gap falls to {worst['balanced']:.2f}. The adjustment is the model’s "
            "allowance for what still differs between this unit and its matches."
        )
    else:
        of_all = f"The {len(fit.focal)} treated", "Their matches", term("ATT")
        row = _subtraction(of_all, fit.effect.estimate, *account(fit))
        row += [DIVIDER, number("Truth", show(shown.true_effect), "true-effect")]
        text = (
            "Every point is one subtraction that you can redo. The 95% interval for their mean is "
            f"{show.interval(fit.effect.low, fit.effect.high)}. Click a point to choose its unit."
        )
    return [numbers(*row), says(text)]


def _subtraction(
    labels: tuple[Any, Any, Any], result: float, own: float, theirs: float, *adjustment: float
) -> list[Any]:
    own, less, *added = adding_up(result, own, -theirs, *adjustment)
    row = [number(labels[0], show(own), "own"), "−", number(labels[1], show(-less), "theirs")]
    if added:
        row += ["+", number("Adjustment", show(added[0]), "adjustment")]
    return [*row, "=", number(labels[2], show(result), "result", "ours")]
