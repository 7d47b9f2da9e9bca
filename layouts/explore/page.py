"""The explorer's frame. assets/explore/explore.js fills it from callbacks/explore/routes.py."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.fit.fit import Fit
from ahb.plots import theme
from ahb.plots.bins import MOST_BINS, default_covariate
from ahb.plots.box_map import default_axes
from ahb.plots.dimensions import shown_covariates
from ahb.runs.run import Run
from layouts.explore import tables
from layouts.explore.headline import headline
from layouts.explore.selection import filter_form
from layouts.parts import aria, card, data, div, folded, grid, picker
from layouts.view import View

LANDMARKS = {
    "typical": ("Typical", "The median effect"),
    "largest": ("Largest", "The highest effect"),
    "smallest": ("Smallest", "The lowest effect"),
    "worst": ("Worst matched", "Predictions furthest from its group's"),
}


def explore_page(view: View, run: Run, fit: Fit) -> html.Div:
    return div(
        "stack explore",
        dcc.Store("explorer", data={"run": run.id, "config": theme.CONFIG}),
        headline(fit),
        _unit_bar(),
        _matches_card(fit) if fit.has_matches else None,
        div("split", _map_card(view, fit), _dimensions_card(fit)),
        _group_card(fit),
        _bins_card(view, fit),
        _units_card(fit),
        _pins_card(),
        **data(run=run.id),
    )


def _unit_bar() -> html.Div:
    steps = [
        html.Button(sign, title=f"{label} ({keys})", **data(step=step), **aria(label=label))
        for sign, label, keys, step in (
            ("‹", "Previous unit", "← or K", "-1"),  # noqa: RUF001
            ("›", "Next unit", "→ or J", "1"),  # noqa: RUF001
        )
    ]
    jumps = [
        dmc.MenuItem([label, html.Span(meaning, className="label")], **data(jump=key))
        for key, (label, meaning) in LANDMARKS.items()
    ]
    opener: Any = {"component": "button", "className": "opens"}  # it gets the menu's ARIA state
    controls = [
        html.Div(steps, className="steppers"),
        dmc.Menu(
            [dmc.MenuTarget("Jump to", boxWrapperProps=opener), dmc.MenuDropdown(jumps)],
            position="bottom-end",
            shadow="md",
        ),
        dmc.TextInput(
            id="find-unit",
            placeholder="Go to unit",
            debounce=True,
            w=96,
            size="xs",
            **aria(label="Go to unit"),
        ),
        html.Button("Pin", id="pin", title="Pin or unpin this unit (P)", hidden=True),
    ]
    unit = [html.Div(id="unit-summary", role="status"), html.Div(controls, className="controls")]
    return div(
        "card unit-bar",
        html.Div(unit, className="spread"),
        html.Div(id="selection", role="status", **aria(label="Selection")),
        html.Div(id="explore-fault"),
    )


def _plot(plot_id: str, label: str, height: int | None = None) -> html.Div:
    style = {"height": height} if height else {}
    quiet: dict[str, Any] = {"disable_n_clicks": True}  # or Dash would hear of every click
    return html.Div(
        id=plot_id, className="plot", style=style, role="group", **aria(label=label), **quiet
    )


def _footer(plot_id: str, name: str, caption: str = "") -> html.Div:
    downloads = [
        html.Button(
            kind.upper(),
            className="link quiet",
            **data(download=plot_id, format=kind),
            **aria(label=f"Download {name} as {kind.upper()}"),
        )
        for kind in ("png", "svg")
    ]
    notes = html.P(caption or None, id=f"{plot_id}-notes", className="caption")
    return div("plot-footer", notes, *downloads)


def _matches_card(fit: Fit) -> Any:
    which = "The closest units" if fit.settings.adjust else "All units"
    return card(
        "Matches",
        div(
            "split wide",
            html.Div(id="unit-matches"),
            html.Div(id="subtraction", className="arithmetic"),
        ),
        lead=f"{which} of the other arm in this unit's [box], heaviest first. The average effect "
        "is the mean of every unit's [difference].",
    )


def _map_card(view: View, fit: Fit) -> Any:
    names, (x, y) = list(fit.study.roles.covariates), default_axes(fit)
    pickers = [picker(view, "x", "Across", x, names)]
    if y is not None:
        pickers.append(picker(view, "y", "Up", y, names))
    height = 600 if len(names) > 7 else 520  # to match the card beside it
    return card(
        "Box map",
        _plot("map", "Box map. The tables below select units from the keyboard.", height),
        _footer("map", "the box map"),
        lead="Hover for a [box], click for a unit, drag to select many.",
        tools=pickers,
    )


def _dimensions_card(fit: Fit) -> Any:
    shown, covariates = len(shown_covariates(fit)), len(fit.study.covariates)
    which = (
        f"The {shown} most constrained of {covariates:,} covariates" if shown < covariates else ""
    )
    return card(
        "The box in all dimensions",
        html.Div(id="rule", className="rule"),
        html.Div(_plot("dimensions", "The box on each covariate"), className="scroll", tabIndex=0),
        _footer("dimensions", "the box in all dimensions", "Drag along a covariate to select."),
        lead=which or "Grey shows all units. The most constrained comes first.",
    )


def _group_card(fit: Fit) -> Any:
    table = [
        grid("group", tables.group_columns(fit), 392),
        html.P(id="group-note", className="caption"),
    ]
    served = folded(
        "Units that this one serves as a match",
        html.P(id="served-note"),
        grid("served", tables.served_columns(fit), 264),
        id="served-fold",
        hidden=True,
    )
    return card(
        "Matched group",
        div("split wide", html.Div(table), html.Div(id="arithmetic", className="arithmetic")),
        served,
        lead="Every unit in the box, and the sum that leads from these rows to the [unit "
        "effect|effect for units like it].",
    )


def _bins_card(view: View, fit: Fit) -> Any:
    names = list(fit.study.roles.covariates)
    return card(
        "Adaptive bins",
        _plot("bins", "Outcomes, bins and bin width along one covariate", 540),
        _footer("bins", "the adaptive bins"),
        lead=f"Up to {MOST_BINS} evenly spaced units' boxes along one covariate, and the median "
        "width of all. Bins tend to be narrow where the curve is steep, and wide where it is flat.",
        tools=picker(view, "along", "Along", default_covariate(fit), names),
    )


def _units_card(fit: Fit) -> Any:
    search = dmc.TextInput(
        id="unit-search",
        placeholder="Search names and categories",
        debounce=250,
        size="xs",
        w=220,
        **aria(label="Search units"),
    )
    table = [
        filter_form(fit),
        grid("units", tables.unit_columns(fit), 392),
        html.P(id="units-note", className="caption"),
    ]
    noisy = "Each unit's effect is noisy, so they spread more widely than true effects do."
    spread = [
        _plot("effects", "The distribution of unit effects", 416),
        _footer("effects", "the unit effects", noisy),
    ]
    return card(
        "Units",
        div("split wide", html.Div(table), html.Div(spread)),
        lead="Click a row or a bar for one unit. Filter, or drag over the bars, to select many.",
        tools=search,
    )


def _pins_card() -> Any:
    return card(
        "Pinned units",
        html.Div(id="pins", className="pins", tabIndex=-1),
        lead="Side by side. Under a value is what the unit's box asks of that covariate.",
        tools=html.Span(id="pins-status", className="caption", role="status"),
    )
