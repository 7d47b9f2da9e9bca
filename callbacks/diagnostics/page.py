"""What changes on the Diagnostics tab."""

from typing import Any

from dash import Input, Output, State, callback, no_update

from ahb.fit.fit import Fit
from ahb.runs.run import Run
from callbacks.access import fills, open_fit
from callbacks.browser import in_browser
from layouts.check_job import argument_id, check_id
from layouts.diagnostics import balance, overlap, reruns
from layouts.diagnostics.verdict import verdict_view
from layouts.view import view_id

_PLACEBO, _STABILITY = (Input(check_id("result", k), "data") for k in ("placebo", "stability"))


@fills("verdict", _PLACEBO, _STABILITY)
def show_verdict(run: Run, fit: Fit, *_results: int) -> Any:
    return verdict_view(fit, run.annotations)


@fills("love-holder", Input(view_id("statistic"), "data"), Input(view_id("terms"), "data"))
def show_love_plot(run: Run, fit: Fit, statistic: str, extent: str) -> Any:
    return balance.love_view(fit, statistic, extent)


@fills("term-holder", Input(view_id("term"), "data"))
def show_term(run: Run, fit: Fit, term: str) -> Any:
    return balance.term_view(fit, term)


@fills("balance-holder", Input("balance-fold", "n_clicks"))
def show_balance_table(run: Run, fit: Fit, clicks: int | None) -> Any:
    """When it is first unfolded: its many cells would slow the page's opening."""
    return balance.balance_table(fit) if clicks else no_update


fills("poor-holder", Input("poor-page", "value"))(overlap.poor_view)


@fills("placebo-result", _PLACEBO)
def show_placebo(run: Run, fit: Fit, _result: int) -> Any:
    return reruns.placebos_view(fit, run.annotations.placebos)


@fills("stability-result", _STABILITY)
def show_stability(run: Run, fit: Fit, _result: int) -> Any:
    return reruns.stability_view(fit, run.annotations.stability)


@callback(
    Output(argument_id("placebo", "event"), "data"),
    Output(argument_id("placebo", "event"), "value"),
    Output("placebo-event", "hidden"),
    Input(argument_id("placebo", "outcome"), "value"),
    State(argument_id("placebo", "event"), "value"),
    State("run-id", "data"),
)
def ask_for_event(column: str | None, event: str | None, run_id: str) -> tuple[Any, ...]:
    choices = reruns.event_choices(open_fit(run_id), column)
    is_offered = any(choice["value"] == event for choice in choices)
    return choices, event if is_offered else None, not choices


in_browser("diagnostics.pickTerm", Input("love", "clickData"))
