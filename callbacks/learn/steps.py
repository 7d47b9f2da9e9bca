"""The Learn page's figures, but for the playground's. `read` checks each control's value."""

from functools import partial
from typing import Any

from dash import MATCH, Input, Output, State, callback

from ahb.lessons import evidence
from ahb.lessons.average import averaged
from ahb.lessons.bins import compare_bins
from ahb.lessons.confounding import STRENGTHS, confounded, nearest_twins
from ahb.lessons.growth import grow, surfaces
from ahb.plots.lessons.average import average_plot
from ahb.plots.lessons.bins import bins_plot
from ahb.plots.lessons.boxes import growth_plot, surfaces_plot
from ahb.plots.lessons.methods import evidence_plot
from ahb.plots.lessons.problem import confounding_plot, twins_plot
from callbacks.browser import in_browser
from callbacks.learn.ahead import prepare
from layouts.learn.algorithm import GAMMA, growth_readout
from layouts.learn.average import STAGE, average_readout
from layouts.learn.bins import SEED, WIDTH, bins_readout
from layouts.learn.controls import slider_id
from layouts.learn.evidence import CASE, WORDS, evidence_readout
from layouts.learn.problem import CONFOUNDING, problem_readout
from layouts.learn.twins import TWINS, twins_readout
from layouts.view import rule_id, view_id

_GROWTH = partial(grow, None, GAMMA.read(None))  # it also compiles kernels that no match needs
_AVERAGE = partial(averaged, None)
_CONFOUNDERS = [partial(evidence.confounder, hidden) for hidden in (True, False)]


def figure_outputs(name: str) -> list[Output]:
    """Those of a `live_figure`."""
    return [Output(f"{name}-plot", "figure"), Output(f"{name}-readout", "children")]


def view_inputs(*keys: str) -> list[Input]:
    return [Input(view_id(key), "data") for key in keys]


@callback(*figure_outputs("problem"), *view_inputs(CONFOUNDING.key))
def show_problem(strength: object) -> tuple[Any, Any]:
    studies = {each: confounded(each) for each in STRENGTHS}
    study = studies[CONFOUNDING.read(strength)]
    return confounding_plot(study, list(studies.values())), problem_readout(study)


@callback(*figure_outputs("twins"), *view_inputs("unit", TWINS.key))
def show_twins(unit: object, count: object) -> tuple[Any, Any]:
    match = nearest_twins(unit, TWINS.read(count))
    return twins_plot(match), twins_readout(match)


@callback(*figure_outputs("bins"), *view_inputs(WIDTH.key, SEED.key))
def show_bins(width: object, seed: object) -> tuple[Any, Any]:
    bins = compare_bins(SEED.read(seed))
    prepare(_GROWTH)
    return bins_plot(bins, WIDTH.read(width)), bins_readout(bins, WIDTH.read(width))


@callback(
    *figure_outputs("growth"),
    Output("frame-count", "data"),
    Input("frame", "data"),
    *view_inputs("unit", GAMMA.key),
)
def show_growth(frame: object, unit: object, gamma: object) -> tuple[Any, Any, int]:
    growth = grow(unit, GAMMA.read(gamma))
    prepare(_AVERAGE)
    count = len(growth.frames)
    position = min(max(frame, 0), count - 1) if isinstance(frame, int) else 0
    figure = (
        growth_plot(growth, position, surfaces()) if position else surfaces_plot(growth, surfaces())
    )
    return figure, growth_readout(growth, position), count


@callback(*figure_outputs("average"), *view_inputs("unit", STAGE.key))
def show_average(unit: object, sent: object) -> tuple[Any, Any]:
    shown, stage = averaged(unit), STAGE.read(sent)
    return average_plot(shown, stage), average_readout(shown, stage)


@callback(*figure_outputs("evidence"), *view_inputs(CASE.key))
def show_evidence(sent: object) -> tuple[Any, Any]:
    case, counterpart = CASE.read(sent), None
    if case in ("hidden", "measured"):
        shown, counterpart = (evidence.confounder(case == each) for each in ("hidden", "measured"))
    else:
        shown = evidence.recovery() if case == "earnings" else evidence.placebo()
    prepare(evidence.placebo, *_CONFOUNDERS)
    return evidence_plot(shown, *WORDS[case], counterpart), evidence_readout(shown, case)


in_browser(
    "learn.slider",
    Output(slider_id(MATCH), "value"),
    Input(slider_id(MATCH), "value"),
    Input(view_id(MATCH), "data"),
    State(rule_id(MATCH), "data"),
    at_once=True,
)
in_browser(
    "learn.player",
    Output("frame", "data"),
    Output("frame-clock", "disabled"),
    Output("frame-play", "children"),
    *(Input(f"frame-{name}", "n_clicks") for name in ("back", "play", "step")),
    Input("frame-clock", "n_intervals"),
    *view_inputs("unit", GAMMA.key),
    State("frame", "data"),
    State("frame-count", "data"),
    State("frame-clock", "disabled"),
)
