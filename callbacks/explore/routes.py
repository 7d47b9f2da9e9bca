"""What assets/explore/explore.js asks for. Each request carries the query of the page's address.

These are routes and not callbacks because Dash revisits every component of the page several
times for each answer, which took a third of a click's time in the browser.
"""

from typing import Any

import numpy as np
from flask import Blueprint, Response, request
from plotly.io.json import to_json_plotly

from ahb.diagnostics.landmarks import landmarks
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.unit import unit_match
from ahb.plots.axis import Span, covariate_axis, outcome_axis
from ahb.plots.brush import brush_axis, brush_dimension, brush_outcome, brush_values
from ahb.plots.selection import Field, Filter, refined, selected
from ahb.plots.unit_effects import effects_under
from ahb.runs.needs import CHECKS, selection_needs
from ahb.runs.precomputed import is_ready
from ahb.runs.run import Run
from ahb.wording.names import match_named, row_named, unit_names
from callbacks.access import may_change, open_fit, open_item
from layouts import remembered
from layouts.explore import tables
from layouts.explore.filters import write_selection
from layouts.explore.headline import verdict_level
from layouts.explore.pins import pins_table
from layouts.explore.selection import chips_row, selection_bar
from layouts.explore.state import Shown, read_shown
from layouts.explore.unit import served_note
from layouts.explore.views import views

routes = Blueprint("explore", __name__, url_prefix="/runs/<run_id>/explore")


@routes.errorhandler(InputError)
def refuse(refusal: InputError) -> tuple[dict[str, str], int]:
    return {"error": str(refusal)}, 400


@routes.get("/views.json")
def all_views(run_id: str) -> Response:
    return _json(views(*_open(run_id), request.args.getlist("lacking"), _paging()))


@routes.get("/verdict.json")
def verdict(run_id: str) -> Response:
    run, fit = open_item(Run, run_id), open_fit(run_id)
    if not is_ready(run, fit, "checks", CHECKS):
        is_coming = run.job("checks").status().state in ("running", "done")
        return _json(None if is_coming else "The checks were stopped.")
    return _json(verdict_level(remembered.verdict(fit, run.annotations)))


@routes.get("/selection.json")
def selection(run_id: str) -> Response:
    run, (fit, shown) = open_item(Run, run_id), _open(run_id)
    if not is_ready(run, fit, "selection", selection_needs(shown.selection)):
        return _json({"bar": chips_row(fit, shown.selection), "job": "selection"})
    return _json({"bar": selection_bar(fit, shown, run.annotations.heterogeneity)})


@routes.get("/group.json")
def group_rows(run_id: str) -> Response:
    fit, shown = _open(run_id)
    return _json(tables.group_page(fit, match_named(fit, shown.unit), shown.selection, _paging()))


@routes.get("/served.json")
def served_rows(run_id: str) -> Response:
    fit, shown = _open(run_id)
    row = row_named(fit, shown.unit)
    page = tables.served_page(fit, row, shown.selection, _paging())
    return _json(page | {"note": served_note(fit, row)})


@routes.get("/units.json")
def unit_rows(run_id: str) -> Response:
    fit, shown = _open(run_id)
    return _json(tables.units_page(fit, shown.selection, _paging()))


@routes.get("/step.json")
def step(run_id: str) -> Response:
    """The next unit of the table, or the one before. From a unit that it lacks, its first."""
    fit, shown = _open(run_id)
    names = unit_names(fit)[tables.listed_units(fit, shown.selection, _paging())]
    if not len(names):
        return _json({})
    here = np.flatnonzero(names == shown.unit)
    position = int(here[0]) + request.args.get("by", 1, int) if len(here) else 0
    return _json({"unit": names[min(max(position, 0), len(names) - 1)]})


@routes.get("/landmarks.json")
def landmark_units(run_id: str) -> Response:
    fit, shown = _open(run_id)
    units = fit.units[selected(fit, shown.selection)[fit.focal]]
    rows = landmarks(units) if len(units) else {}
    return _json({key: unit_names(fit)[row] for key, row in rows.items()})


@routes.get("/brush.json")
def brush(run_id: str) -> Response:
    fit, shown = _open(run_id)
    filters = _brushed(fit, shown, request.args.get("plot"), _span("across"), _span("up"))
    return _json({"where": write_selection(fit, refined(shown.selection, filters))})


@routes.get("/pins.json")
def pins(run_id: str) -> Response:
    run, fit = open_item(Run, run_id), open_fit(run_id)
    pinned, editable = run.annotations.pins, may_change(run)
    names = [unit_names(fit)[pin["row"]] for pin in pinned]
    return _json({"units": names, "editable": editable, "table": pins_table(fit, pinned, editable)})


@routes.post("/pins.json")
def change_pin(run_id: str) -> Response:
    run = open_item(Run, run_id, to_change=True)
    fit = open_fit(run_id)
    row, note = row_named(fit, request.form["unit"]), request.form.get("note")
    if "remove" in request.form:
        run.unpin(row)
    else:
        if row not in run.annotations.notes:
            unit_match(fit, row)  # refuses a unit without a box, as the report would
        run.pin(row, note)
    return _json({})


def _brushed(
    fit: Fit, shown: Shown, plot: str | None, across: Span | None, up: Span | None
) -> list[Filter]:
    if plot == "map":
        y_axis = outcome_axis(fit) if shown.y is None else covariate_axis(fit, shown.y)
        sides = ((covariate_axis(fit, shown.x), across), (y_axis, up))
        return [each for axis, span in sides if span for each in brush_axis(axis, span)]
    if plot == "bins":
        filters = brush_axis(covariate_axis(fit, shown.along), across) if across else []
        return filters + (brush_outcome(fit, up) if up else [])
    if plot == "effects" and across:
        return brush_values(fit, Field("cate", is_measure=True), effects_under(fit, across))
    if plot == "dimensions" and across:
        return brush_dimension(fit, request.args.get("line", 0, int), across)
    raise InputError("Nothing was brushed: name a plot, and a stretch of its axis.")


def _open(run_id: str) -> tuple[Fit, Shown]:
    fit = open_fit(run_id)
    return fit, read_shown(fit, request.args)


def _span(key: str) -> Span | None:
    ends = request.args.getlist(key, float)
    return (min(ends), max(ends)) if ends else None


def _paging() -> tables.Paging:
    """A sort is a field, with a minus before it to descend."""
    query = request.args
    sort = tuple((key.lstrip("-"), not key.startswith("-")) for key in query.getlist("sort"))
    return tables.Paging(max(query.get("start", 0, int), 0), sort, query.get("search", ""))


def _json(answer: Any) -> Response:
    return Response(to_json_plotly(answer), mimetype="application/json")
