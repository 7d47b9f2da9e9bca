"""The views beside the case, of which one is open at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.fit.fit import Fit
from ahb.plots.bins import default_covariate
from ahb.plots.box_map import default_axes
from ahb.plots.dimensions import shown_covariates
from ahb.plots.unit_effects import effects_note
from ahb.runs.run import Run
from ahb.wording.heterogeneity import spread_text
from layouts.addresses import run_address
from layouts.check_job import job_slot
from layouts.explore import tables
from layouts.explore.selection import filter_form
from layouts.explore.state import PANELS, open_panel
from layouts.parts import QUIET, aria, caption, data, div, folded, grid, lead, picker
from layouts.view import View


def panels_card(view: View, run: Run, fit: Fit) -> html.Section:
    contents: dict[str, Callable[[View, Fit], list[Any]]] = {
        "map": _map,
        "covariates": _covariates,
        "bins": _bins,
        "group": _group,
        "units": partial(_units, run),
        "pins": _pins,
        "details": _details,
    }
    opened = open_panel(view.query)
    tabs = [
        html.Button(
            title,
            id=f"{name}-tab",
            role="tab",
            tabIndex=0 if name == opened else -1,
            **data(panel=name),
            **aria(selected=str(name == opened).lower(), controls=f"{name}-panel"),
            **QUIET,
        )
        for name, title in PANELS.items()
    ]
    panels = [
        html.Div(
            contents[name](view, fit),
            id=f"{name}-panel",
            className="panel",
            role="tabpanel",
            hidden=name != opened,
            **aria(labelledby=f"{name}-tab"),
            **QUIET,
        )
        for name in PANELS
    ]
    selection = html.Div(id="selection", role="status", **aria(label="Selection"))
    tab_list = html.Div(tabs, className="panel-tabs", role="tablist", **aria(label="Views"))
    parts = [tab_list, selection, *job_slot("selection"), *panels]
    return html.Section(parts, className="card panels")


def grids(fit: Fit) -> dict[str, Any]:
    """assets/explore/tables.js puts each in its holder when it is first needed."""
    return {
        "group": grid("group", tables.group_columns(fit), None, row_height=26),
        "served": grid("served", tables.served_columns(fit), 264, row_height=26),
        "units": grid("units", tables.unit_columns(fit), None, row_height=44),
    }


def _grid_holder(grid_id: str) -> html.Div:
    return html.Div(id=f"{grid_id}-holder", className="grid-holder", **QUIET)


def _plot(plot_id: str, label: str) -> html.Div:
    return html.Div(id=plot_id, className="plot", role="group", **aria(label=label), **QUIET)


def _footer(plot_id: str, name: str, *note: Any) -> html.Div:
    downloads = [
        html.Button(
            kind.upper(),
            className="link quiet",
            **data(download=plot_id, format=kind),
            **aria(label=f"Download {name} as {kind.upper()}"),
        )
        for kind in ("png", "svg")
    ]
    return div("plot-footer", caption(*note, id=f"{plot_id}-notes"), *downloads)


def _covariate_picker(view: View, fit: Fit, key: str, label: str, default: str) -> dmc.Select:
    roles = fit.study.roles
    return picker(view, key, label, default, {name: roles.label(name) for name in roles.covariates})


def _map(view: View, fit: Fit) -> list[Any]:
    x, y = default_axes(fit)
    pickers = [_covariate_picker(view, fit, "x", "Across", x)]
    if y is not None:
        pickers.append(_covariate_picker(view, fit, "y", "Up", y))
    return [
        div("panel-tools", *pickers),
        _plot("map", "Box map. The Units view selects units from the keyboard."),
        _footer("map", "the box map"),
    ]


def _covariates(_: View, fit: Fit) -> list[Any]:
    shown, covariates = len(shown_covariates(fit)), len(fit.study.covariates)
    which = f"the {shown} most constrained of {covariates:,}" if shown < covariates else "all"
    return [
        lead(f"The [box] on {which} covariates, the most constrained first. Grey is all units."),
        html.Div(_plot("dimensions", "The box on each covariate"), className="scroll", tabIndex=0),
        _footer("dimensions", "the box in all dimensions", "Drag along a covariate to select."),
    ]


def _bins(view: View, fit: Fit) -> list[Any]:
    words = "Bins tend to narrow where the curve is steep."
    along = _covariate_picker(view, fit, "along", "Along", default_covariate(fit))
    return [
        div("panel-tools", along, caption(words)),
        _plot("bins", "Outcomes, bins and bin width along one covariate"),
        _footer("bins", "the adaptive bins"),
    ]


def _group(_: View, fit: Fit) -> list[Any]:
    served = folded(
        "Units that this one serves as a match",
        html.P(id="served-note"),
        _grid_holder("served"),
        id="served-fold",
        hidden=True,
    )
    return [
        caption(id="group-note"),
        _grid_holder("group"),
        html.Div(id="arithmetic", className="arithmetic"),
        served,
    ]


def _units(run: Run, _: View, fit: Fit) -> list[Any]:
    search = dmc.TextInput(
        id="unit-search",
        placeholder="Search names and categories",
        debounce=250,
        size="xs",
        w=190,
        **aria(label="Search units"),
    )
    return [
        div("panel-tools", filter_form(fit), search, caption(id="units-note")),
        _grid_holder("units"),
        _plot("effects", "The distribution of unit effects"),
        _footer("effects", "the unit effects", *_spread_note(run), effects_note(fit)),
    ]


def _spread_note(run: Run) -> list[Any]:
    found = run.annotations.heterogeneity
    words = "See the test" if found else "Do effects differ?"
    link = dcc.Link(words, href=run_address(run, "subgroups"), id="spread-link")
    return [f"{spread_text(found)} ", link, ". " if found else " "]


def _pins(_: View, fit: Fit) -> list[Any]:
    status = html.Span(id="pins-status", className="caption", role="status")
    return [
        div("panel-tools", lead("Under a value is what the unit's box asks of it."), status),
        html.Div(id="pins", className="pins", tabIndex=0, role="group", **aria(label="Pins")),
    ]


def _details(_: View, fit: Fit) -> list[Any]:
    return [html.Div(id="details", className="scroll details", tabIndex=0, **QUIET)]
