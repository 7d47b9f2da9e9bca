"""Step 6: the playground."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from ahb.lessons.playground import SURFACES, Trial
from ahb.lessons.scoring import Contest, Scored, lead
from ahb.plots.lessons.canvas import show
from layouts.glossary import term
from layouts.learn.bins import SEED
from layouts.learn.controls import Choice, Slider, button, field, unit_button
from layouts.learn.parts import controls, live_figure, margin, number, numbers, objective_sum, says
from layouts.parts import div
from layouts.view import View

SURFACE = Choice("surface", "Surface", SURFACES)
GAMMA = Slider("gamma", "Gamma", (None, 0.5, 1.0, 2.0, 4.0), None, slow=True)
# In the order of a `Scenario`'s fields, after the surface.
SLIDERS = (
    Slider("n", "Sample size", (200, 300, 400, 600), 400, slow=True),
    Slider("noise", "Noise", (0.0, 0.5, 1.0, 2.0, 3.0), 1.0, slow=True),
    Slider("confounding", "Confounding", (0.0, 1.0, 2.0, 3.0), 1.0, slow=True),
    Slider("irrelevant", "Irrelevant covariates", (0, 2, 4, 6), 0, slow=True),
    SEED,
)


def playground_step(view: View) -> html.Div:
    *sliders, seed = (each.slider(view) for each in SLIDERS)
    settings = [
        SURFACE.menu(view),
        *sliders,
        GAMMA.slider(view),
        seed,
        button("Open in the explorer", "open-explorer", "filled"),
    ]
    errors = [
        html.H2("Who comes closest to the truth?"),
        live_figure("errors", "The errors of AHB and the other methods", "Matching…"),
        says(
            "Only AHB adds a model’s correction. Its unit effects also average the treated in a "
            "box, where the other matching methods use the unit’s own noisy outcome.",
            className="aside",
        ),
    ]
    contest = [
        html.H2("Can you draw a better box?"),
        live_figure("contest", "Your box and the exact one", edits={"shapePosition": True}),
        controls(_range("x1"), _range("x2"), unit_button(view)),
    ]
    return div(
        "playground",
        html.Section(settings, className="card settings"),
        html.Section(errors, className="card stage"),
        html.Section(contest, className="card stage"),
        says(
            "For speed, this step uses lighter models (ridge and logistic regression) and the "
            "fast solver. The explorer runs the defaults on the same data, so its numbers "
            "differ.",
            className="aside",
        ),
    )


def _range(name: str) -> html.Div:
    slider = dmc.RangeSlider(
        id=f"hand-{name}",
        value=[0, 1],
        min=0,
        max=1,
        step=0.01,
        precision=2,
        minRange=0.01,
        thumbFromLabel=f"Lowest {name}",
        thumbToLabel=f"Highest {name}",
        updatemode="drag",
        thumbSize=20,
    )
    return field(f"Range of {name}", slider)


def errors_readout(trial: Trial) -> list[Any]:
    steps = trial.fit.steps
    return [
        numbers(
            number(["True ", term("ATT")], show(trial.att), "att"),
            number("AHB", show(trial.fit.effect.estimate), "ahb-estimate", "ours"),
            number("Naive", show(steps["unmatched"].estimate), "naive", "theirs"),
        ),
        says(
            "Shorter bars are better. One sample can flatter any method, so try another seed "
            "before you trust a ranking."
        ),
    ]


def contest_readout(contest: Contest, attempt: Scored) -> list[Any]:
    best = number("Exact", show(contest.best.scored.objective), "best")
    hidden = int((~contest.eligible).sum())
    others = (
        f" Its limits on the other covariates apply, and hide {hidden} unit{'s' * (hidden > 1)}."
    )
    return [
        numbers(*objective_sum(attempt), best),
        says(_verdict(contest, attempt) + (others if hidden else ""), id="verdict"),
    ]


def _verdict(contest: Contest, attempt: Scored) -> str:
    needed, behind = contest.fit.settings.min_matches, lead(attempt, contest.best.scored)
    exact = "The exact box is " + ("proven best" if contest.best.proven else "not proven best")
    apart = margin(attempt, contest.best.scored)
    if attempt.controls < needed:
        state = f"Your box needs {needed} controls to count, and has {attempt.controls}."
    elif behind > 0:
        state = f"You are {apart} behind: drag your box’s edges, or use the sliders."
    elif behind == 0:
        state = "You have equalled it."
    else:
        state = f"You have beaten it by {apart}."
    return f"{state} {exact} at gamma {show(contest.gamma)}."
