"""Step 4: the algorithm."""

from typing import Any

from dash import dcc, html

from ahb.lessons.growth import GAMMAS, MIN_MATCHES, Growth
from ahb.lessons.rounding import adding_up
from ahb.lessons.scoring import lead
from ahb.plots.lessons.canvas import show
from layouts.glossary import explained, term
from layouts.learn.controls import Slider, button, unit_button
from layouts.learn.parts import (
    DIVIDER,
    controls,
    lesson,
    live_figure,
    margin,
    number,
    numbers,
    objective_sum,
    says,
)
from layouts.view import View

GAMMA = Slider("gamma", "Gamma", GAMMAS, 1.5)
_FRAME_MS = 1800
_FACES = {(0, 0): "left", (0, 1): "right", (1, 0): "lower", (1, 1): "upper"}


def algorithm_step(view: View) -> html.Div:
    stages = (
        "*Predict* each unit’s outcome with and without treatment.",
        "*Score* the others by distance: how far their two predictions and their [propensity] are "
        "from this unit’s. Each adds its distance less [gamma], so near ones (filled) reward a box "
        "and far ones cost it.",
        f"*Grow* a box until it holds {MIN_MATCHES} controls.",
        "*Move* one face at a time while the sum falls.",
        "*Subtract* within the [matched group].",
    )
    prose = [
        html.Ol([html.Li(explained(stage)) for stage in stages]),
        says(
            "Click a treated unit to watch the fast solver’s own steps. By default AHB asks for "
            "fewer controls, and chooses gamma for each unit.",
            className="aside",
        ),
    ]
    player = [
        button("Back", "frame-back"),
        button("Play", "frame-play", "filled", w=96),
        button("Step", "frame-step"),
    ]
    return lesson(
        prose,
        controls(html.Div(player, className="player"), GAMMA.slider(view), unit_button(view)),
        live_figure("growth", "A box growing around one unit", "Fitting the models…"),
        dcc.Store("frame", data=0),
        dcc.Store("frame-count", data=2),
        dcc.Interval("frame-clock", interval=_FRAME_MS, disabled=True),
    )


def growth_readout(growth: Growth, position: int) -> list[Any]:
    frame, effect = growth.frames[position], growth.effect
    controls_held = f"{frame.scored.controls}"
    row: list[html.Div | str]
    if frame.kind == "surfaces":
        row = [
            number("Predicted without", show(effect["f0"]), "f0"),
            number("Predicted with", show(effect["f1"]), "f1"),
        ]
    elif frame.kind == "group":
        terms = effect["mean_y_treated"], -effect["mean_y_control"], effect["correction"]
        treated, less, correction = adding_up(effect["cate"], *terms)
        row = [
            number(f"Mean of {effect['n_treated']} treated", show(treated), "y1"),
            "−",
            number(f"Mean of {controls_held} controls", show(-less), "y0"),
            "+",
            number("Correction", show(correction), "correction"),
            "=",
            number(term("unit effect", "Unit effect"), show(effect["cate"]), "cate", "ours"),
        ]
    else:
        row = [*objective_sum(frame.scored), DIVIDER, number("Controls", controls_held, "held")]
    count = html.Strong(f"{position + 1} of {len(growth.frames)}. ", id="frame-number")
    return [numbers(*row), says(count, _narration(growth, position))]


def _narration(growth: Growth, position: int) -> str:
    frame, before = growth.frames[position], growth.frames[position - 1].scored
    box, gain = frame.scored, margin(before, frame.scored)
    if frame.kind == "surfaces":
        return (
            "The model’s predictions, smoothed, over the units of each arm. Where the lines crowd "
            "together they change fast. The numbers are those of the starred unit."
        )
    if frame.kind == "unit":
        return "The unit alone. It is at distance 0 from itself, so it adds 0 less gamma."
    if frame.kind == "grow":
        missing = MIN_MATCHES - box.controls
        state = f"It needs {missing} more." if missing > 0 else "It now has enough."
        return f"The box grows, farthest where predictions change least, to gain controls. {state}"
    if frame.kind == "move" and frame.face is not None:
        way = "out" if len(box.rows) > len(before.rows) else "in"
        return (
            f"The {_FACES[frame.face]} face moves {way}, which lowers the objective by {gain}. "
            "Any face may also slide through empty space, which changes no member."
        )
    if frame.kind == "group":
        correction = "The correction is the model’s allowance for what still differs in the box."
        return f"{correction} {_against_exact(growth)}"
    return (
        "No face gains by moving now. The solver also tries other starts and wider changes, and "
        f"one of them is lower by {gain}."
    )


def _against_exact(growth: Growth) -> str:
    best, fast = growth.best, growth.frames[-1].scored
    found = f"The exact box (dashed) has the objective {show(best.scored.objective)}"
    if lead(fast, best.scored) > 0:
        short = margin(fast, best.scored)
        return f"{found}. The fast one, at {show(fast.objective)}, fell short by {short}."
    if best.proven:
        return f"{found} too, and proves that no box is better."
    return f"{found} too, but stops before a proof."
