"""The playground: its errors, the box drawn by hand, and the way to the explorer."""

from typing import Any

import numpy as np
from dash import Input, Output, State, callback, ctx, no_update

from ahb.lessons.evidence import recovery
from ahb.lessons.playground import SURFACES, Scenario, full_run, trial
from ahb.lessons.scoring import contest
from ahb.lessons.studies import plane
from ahb.plots.lessons.boxes import contest_plot
from ahb.plots.lessons.methods import errors_plot
from callbacks.access import add_own_fit
from callbacks.browser import go_to, in_browser
from callbacks.learn.ahead import prepare
from callbacks.learn.steps import figure_outputs, view_inputs
from layouts.addresses import run_address
from layouts.learn.playground import GAMMA, SLIDERS, SURFACE, contest_readout, errors_readout
from layouts.view import view_id

_KEYS = (SURFACE.key, GAMMA.key, *(each.key for each in SLIDERS))
_RANGES = ("hand-x1", "hand-x2")
_FIRST_REACH = 0.15


def _chosen(surface: object, gamma: object, *sent: object) -> tuple[Scenario, float | None]:
    values = [each.read(value) for each, value in zip(SLIDERS, sent, strict=True)]
    return Scenario(SURFACE.read(surface), *values), GAMMA.read(gamma)


def _bounds(*ranges: object) -> np.ndarray | None:
    """x1 and x2 by low and high, or None unless that is what the browser sent."""
    try:
        bounds = np.array(ranges, float)
    except (TypeError, ValueError):
        return None
    return np.sort(bounds) if bounds.shape == (2, 2) and np.isfinite(bounds).all() else None


@callback(*figure_outputs("errors"), *view_inputs(*_KEYS))
def show_errors(*settings: object) -> tuple[Any, Any]:
    result = trial(*_chosen(*settings))
    prepare(recovery)
    return errors_plot(result), errors_readout(result)


@callback(
    *figure_outputs("contest"),
    *(Output(name, "value") for name in _RANGES),
    *(Input(name, "value") for name in _RANGES),
    *view_inputs("unit", *_KEYS),
)
def show_contest(x1: object, x2: object, unit: object, *settings: object) -> tuple[Any, ...]:
    game = contest(trial(*_chosen(*settings)).fit, unit)
    causes = list(ctx.triggered_prop_ids.values())
    by_hand = _bounds(x1, x2) if causes and all(cause in _RANGES for cause in causes) else None
    first = (plane(game.fit)[game.unit][:, None] + [-_FIRST_REACH, _FIRST_REACH]).round(2)
    attempt = game.attempt(np.clip(first if by_hand is None else by_hand, 0, 1))
    ranges = attempt.bounds.tolist() if by_hand is None else [no_update] * 2
    return contest_plot(game, attempt), contest_readout(game, attempt), *ranges


@callback(
    Input("open-explorer", "n_clicks"),
    *(State(view_id(key), "data") for key in ("unit", *_KEYS)),
    running=[(Output("open-explorer", "loading"), True, False)],
    prevent_initial_call=True,
)
def open_in_explorer(clicks: int | None, unit: object, *settings: object) -> None:
    if clicks:
        scenario, gamma = _chosen(*settings)
        fit = full_run(scenario, gamma)
        run = add_own_fit(f"Playground: {SURFACES[scenario.surface].lower()}", fit)
        go_to(run_address(run, unit=str(fit.unit_ids[contest(fit, unit).unit])))


in_browser("learn.dragged", Input("contest-plot", "relayoutData"))
