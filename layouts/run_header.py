"""The header that all of a run's pages share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.fit.fit import Fit
from ahb.runs.damage import damaged_parts
from ahb.runs.run import Run
from ahb.runs.summary import setting_words
from ahb.runs.upload import Upload
from ahb.settings import PRESET_LABELS, PRESETS, SPECS, make_settings
from layouts.addresses import run_address
from layouts.parts import aria, div, notice
from layouts.view import id_maker

if TYPE_CHECKING:  # the pages import this module
    from layouts.pages import Page


tab_id = id_maker("run-tab", "address")


def run_header(
    run: Run, fit: Fit | None = None, tabs: Sequence["Page"] = (), current: "Page | None" = None
) -> html.Header:
    """It holds the store `run-id`, from which the page's callbacks open the run."""
    facts = [*(_settings_words(fit) if fit else ()), created_words(run)]
    links = [
        html.Li(
            dcc.Link(page.title, href=(address := run_address(run, page.path)), id=tab_id(address)),
            **aria(current="page" if page is current else "false"),
        )
        for page in tabs
        if page.for_readers or not run.shared
    ]
    actions: list[Any] = [
        dcc.Link("Edit labels", href=run_address(run, "labels")) if fit else None,
        dmc.Button("Change the set-up", id="change-setup", variant="default", size="xs"),
    ]
    if run.shared:
        actions = [html.Span("Shared with you, read-only", className="read-only")]
    return html.Header(
        [
            dcc.Store("run-id", data=run.id),
            html.Div([html.H1(run.name), html.P(" · ".join(facts), id="run-facts")]),
            html.Nav(html.Ul(links), className="tabs", **aria(label="This run"))
            if len(links) > 1
            else None,
            html.Div(actions, className="tools"),
            _damage_notice(run),
        ],
        className="run-header",
    )


def created_words(item: Run | Upload) -> str:
    return f"{item.record.created.astimezone():%d %b %Y, %H:%M %Z}"


def damage_words(parts: Sequence[str]) -> str:
    return f"Damaged: {', '.join(parts)}"


def _damage_notice(run: Run) -> html.Div | None:
    if not (parts := damaged_parts(run)):
        return None
    text = f"{damage_words(parts)}. The run is shown without what could not be read."
    return div("run-damage", notice("warning", text))


def _settings_words(fit: Fit) -> list[str]:
    """The estimand, the solver, the nearest preset, and whatever departs from it."""
    settings = fit.settings

    def departures(preset: str) -> list[str]:
        base = make_settings(preset)
        return [
            f"{spec.label}: {setting_words(name, getattr(settings, name))}"
            for name, spec in SPECS.items()
            if spec.in_form
            and name not in ("estimand", "solver")
            and getattr(settings, name) != getattr(base, name)
        ]

    preset = min(PRESETS, key=lambda name: len(departures(name)))
    changes = departures(preset)
    if fit.provenance.outcome_model != settings.outcome_model:
        changes.append(f"Predictions: {fit.provenance.outcome_model}")
    if fit.provenance.separate_training:
        changes.append("Training: a separate table")
    label = f"{PRESET_LABELS[preset]} settings" + (f", except {'; '.join(changes)}" * bool(changes))
    return [settings.estimand, f"Solver {settings.solver}", label]
