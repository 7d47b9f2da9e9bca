"""Step 3: fixed against adaptive bins."""

from typing import Any

from dash import html

from ahb.lessons.bins import PARTS, WIDTHS, Bins
from ahb.plots.lessons.canvas import show
from layouts.learn.controls import Slider
from layouts.learn.parts import DIVIDER, controls, lesson, live_figure, number, numbers, says
from layouts.view import View

WIDTH = Slider("width", "Fixed width", WIDTHS, 0.1)
SEED = Slider("seed", "Sample (seed)", (0, 1, 2, 3, 4), 0, slow=True)


def bins_step(view: View) -> html.Div:
    prose = [
        says(
            "Cut a covariate into bins, and let the mean of a bin’s controls stand in for the "
            "unseen outcome of its treated units."
        ),
        says(
            "Where the curve is steep, a wide bin mixes unlike units. Where it is flat, a narrow "
            "bin throws good matches away. *Try to find a width that suits both.*"
        ),
        says(
            "AHB draws a separate [box] around each unit, and lets a model of the outcome set its "
            "width."
        ),
        says(
            "Error is the [RMSE] of the stand-in against the true curve, with no correction on "
            "either side. Boxes overlap, so only a few are drawn.",
            className="aside",
        ),
    ]
    label = "Fixed bins and adaptive boxes on one curve, and their errors at each width"
    return lesson(
        prose,
        controls(WIDTH.slider(view), SEED.slider(view)),
        live_figure("bins", label, "Matching this sample…"),
    )


def bins_readout(bins: Bins, width: float) -> list[Any]:
    fixed, widths = bins.fixed[width], bins.adaptive.widths
    errors = [
        [
            number(f"{name} error, {part}", show(binning.errors[part]), f"{key}-{part}", tone)
            for part in PARTS
        ]
        for name, key, binning, tone in (
            ("Fixed", "fixed", fixed, "theirs"),
            ("AHB", "adaptive", bins.adaptive, "ours"),
        )
    ]
    unmatched = f" Treated units with no control in their fixed bin: {fixed.unmatched}."
    return [
        numbers(*errors[0], DIVIDER, *errors[1]),
        says(
            f"In this sample the steep part does best at a fixed width of "
            f"{bins.best_width('steep'):g}, and the flat part at {bins.best_width('flat'):g}. "
            f"AHB’s median box is {show(widths['steep'])} wide on the first and "
            f"{show(widths['flat'])} on the second.{unmatched if fixed.unmatched else ''}"
        ),
    ]
