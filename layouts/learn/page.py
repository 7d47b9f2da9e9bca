"""The steps in order, and the frame around the one on show."""

from collections.abc import Callable
from dataclasses import dataclass

from dash import dcc, html
from werkzeug.exceptions import NotFound

from layouts.learn.algorithm import algorithm_step
from layouts.learn.average import average_step
from layouts.learn.bins import bins_step
from layouts.learn.evidence import evidence_step
from layouts.learn.playground import playground_step
from layouts.learn.problem import problem_step
from layouts.learn.twins import twins_step
from layouts.parts import aria, div
from layouts.view import View


@dataclass(frozen=True)
class Lesson:
    name: str
    heading: str
    layout: Callable[[View], html.Div]


STEPS = {
    "problem": Lesson("Problem", "Half of the outcomes are never seen", problem_step),
    "matching": Lesson("Matching", "Borrow the missing outcome from near twins", twins_step),
    "bins": Lesson("Bins", "No one width suits both steep and flat", bins_step),
    "algorithm": Lesson("Algorithm", "How a unit gets its box", algorithm_step),
    "average": Lesson("Average", "From matches to weights to the answer", average_step),
    "playground": Lesson("Playground", "Make a study whose truth you know", playground_step),
    "lalonde": Lesson("Lalonde", "Can matching recover an experiment?", evidence_step),
}


def learn_page(view: View, step: str = "problem") -> html.Div:
    if step not in STEPS:
        raise NotFound
    paths, place = list(STEPS), list(STEPS).index(step)
    links = [
        html.Li(
            dcc.Link([html.B(number), each.name], href=f"/learn/{path}"),
            **aria(current="step" if path == step else "false"),
        )
        for number, (path, each) in enumerate(STEPS.items(), 1)
    ]
    turns = [
        dcc.Link(text, href=f"/learn/{paths[to]}")
        for text, to in (("← Previous", place - 1), ("Next →", place + 1))
        if 0 <= to < len(paths)
    ]
    if place == len(paths) - 1:
        turns.append(dcc.Link("Analyse your own data", href="/"))
    hint = html.Span("Arrow keys change step", className="aside")
    return div(
        "learn",
        html.Nav(html.Ol(links), className="lesson-steps", **aria(label="Steps")),
        html.Header([html.H1(STEPS[step].heading), div("turns", hint, *turns)]),
        STEPS[step].layout(view),
    )
