"""What the page needs to draw every unit and to find any box's members by itself.

Values and bounds travel as ranks (see ahb.boxes.grid), so no rounding can change a group.
"""

from typing import Any

import numpy as np

from ahb.errors import InputError
from ahb.fit.browse import cell_text, typical_row
from ahb.fit.fit import Fit
from ahb.fit.unit import unit_match
from ahb.plots import theme
from ahb.plots.axis import Axis, Span, covariate_axis, outcome_axis
from ahb.plots.box_map import default_axes
from ahb.plots.spans import opening_view
from ahb.plots.ticks import MOST_TICKS_SHOWN
from ahb.report.groups import leading_cells, unit_card

MOST_ROWS = 20_000
MOST_BOXES = 5_000
MOST_CELLS = 400_000  # rows times covariates
_MOST_SVG_POINTS = 5_000  # SVG prints sharply and needs no graphics card, but slows with size


def check_size(fit: Fit) -> None:
    for count, most, what in (
        (len(fit.study), MOST_ROWS, "rows"),
        (len(fit.units), MOST_BOXES, "boxes"),
        (fit.study.x.size, MOST_CELLS, "covariate values (rows times covariates)"),
    ):
        if count > most:
            raise InputError(
                f"A report with all units holds at most {most:,} {what}, and this run has "
                f"{count:,}. Add only some units, or share the .ahb file."
            )


def explorer_data(fit: Fit) -> dict[str, Any]:
    study, names = fit.study, fit.study.roles.covariates
    x, y = default_axes(fit)
    outcome = outcome_axis(fit)
    return {
        "cells": leading_cells(fit, np.arange(len(study))),
        "treated": study.t.astype(int).tolist(),
        "order": np.argsort(study.positions).tolist(),
        "covariates": [_covariate(fit, name) for name in names],
        "outcome": _axis(outcome, outcome.extent),
        "focal": fit.focal.tolist(),
        "cards": [unit_card(fit, unit_match(fit, row)) for row in fit.focal.tolist()],
        "start": {
            "row": typical_row(fit),
            "x": names.index(x),
            "y": len(names) if y is None else names.index(y),
        },
        "style": {
            "template": theme.TEMPLATE.to_plotly_json(),
            "colours": [theme.CONTROL, theme.TREATED],
            "symbols": [theme.ARM_SYMBOLS[False], theme.ARM_SYMBOLS[True]],
            "names": [theme.ARM_NAMES[False], theme.ARM_NAMES[True]],
            "ink": theme.INK,
            "accent": theme.ACCENT,
            "mostTicks": MOST_TICKS_SHOWN,
            "type": "scattergl" if len(study) > _MOST_SVG_POINTS else "scatter",
        },
    }


def _covariate(fit: Fit, name: str) -> dict[str, Any]:
    """Per box: the `low` and `high` rank, and which of the slots after the ranks are `inside`."""
    grid, k = fit.grid, fit.study.names.index(name)
    switches = fit.boxes[:, grid.switch_start[k] : grid.switch_start[k + 1]]
    return _axis(covariate_axis(fit, name), opening_view(fit, name, [])) | {
        "ranks": int(grid.ranks[k]),
        "low": fit.boxes[:, k].tolist(),
        "high": fit.boxes[:, len(grid.ranks) + k].tolist(),
        "inside": [(np.flatnonzero(box) + grid.ranks[k]).tolist() for box in switches],
    }


def _axis(axis: Axis, view: Span) -> dict[str, Any]:
    values = [*axis.values, *[np.nan] * axis.has_missing]
    return {
        "name": axis.covariate.name,
        "slot": axis.slot.tolist(),
        "texts": [cell_text(axis.covariate, value) for value in values],
        "left": axis.left.tolist(),
        "widths": (axis.right - axis.left).tolist(),
        "view": view,
        "ticks": axis.tick_sets,
        "layout": axis.layout(view),
        "lanes": {letter: axis.lane_shapes(letter) for letter in "xy"},
    }
