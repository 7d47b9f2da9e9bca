"""What the page needs to draw every unit and to find any box's members by itself.

Values and bounds are sent as an axis's slots, so no rounding can change a group.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ahb.diagnostics.landmarks import typical_row
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.follow_up import CENSORED, has_censoring, statuses
from ahb.fit.unit import unit_match
from ahb.plots import theme
from ahb.plots.axis import Axis, covariate_axis, outcome_axis
from ahb.plots.balance import arm_key
from ahb.plots.box_map import default_axes
from ahb.plots.spans import box_slots
from ahb.report.groups import leading_cells, unit_card
from ahb.wording.counting import counting_note, hover_facts
from ahb.wording.matches import covariate_order, match_header
from ahb.wording.rule import finer_texts
from ahb.wording.text import isolated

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


def explorer_data(
    fit: Fit, report: Callable[[float], None] = lambda _share: None
) -> dict[str, Any]:
    study, names = fit.study, fit.study.roles.covariates
    x, y = default_axes(fit)
    facts = [hover_facts(fit, row) for row in range(len(study))]
    cards: list[dict[str, Any]] = []
    for row in fit.focal.tolist():
        report(len(cards) / len(fit.focal))
        cards.append(_card(fit, row))
    return {
        "cells": leading_cells(fit, np.arange(len(study))),
        "treated": study.t.astype(int).tolist(),
        "facts": facts if any(facts) else None,
        "censored": (statuses(fit) == CENSORED).astype(int).tolist()
        if has_censoring(fit)
        else None,
        "counting": counting_note(fit),
        "order": np.argsort(study.positions).tolist(),
        "covariates": [_covariate(fit, name) for name in names],
        "outcome": _axis(outcome_axis(fit)),
        "focal": fit.focal.tolist(),
        "cards": cards,
        "matchHeaders": [match_header(fit, treated) for treated in (False, True)],
        "matchOrder": [names.index(study.names[k]) for k in covariate_order(fit)],
        "start": {
            "row": typical_row(fit),
            "x": names.index(x),
            "y": len(names) if y is None else names.index(y),
        },
        "style": {
            "template": theme.TEMPLATE.to_plotly_json(),
            "colours": [theme.CONTROL, theme.TREATED],
            "symbols": [theme.ARM_SYMBOLS[False], theme.ARM_SYMBOLS[True]],
            "names": [arm_key(fit, False), arm_key(fit, True)],
            "ink": theme.INK,
            "accent": theme.ACCENT,
            "type": "scattergl" if len(study) > _MOST_SVG_POINTS else "scatter",
        },
    }


def _card(fit: Fit, row: int) -> dict[str, Any]:
    """`finer` is by a covariate's place and a member's row."""
    names = fit.study.roles.covariates
    finer = {names.index(name): texts for name, texts in finer_texts(fit, row).items()}
    return unit_card(fit, unit_match(fit, row), with_values=False) | {"finer": finer}


def _covariate(fit: Fit, name: str) -> dict[str, Any]:
    axis = covariate_axis(fit, name)
    runs = [axis.runs(slots) for slots in box_slots(fit, name, fit.focal)]
    return _axis(axis) | {"runs": runs}


def _axis(axis: Axis) -> dict[str, Any]:
    values = [*axis.values, *[np.nan] * axis.has_missing]
    return {
        "label": isolated(axis.covariate.label),
        "slot": axis.slot.tolist(),
        "texts": [isolated(axis.covariate.text(value)) for value in values],
        "left": axis.left.tolist(),
        "widths": (axis.right - axis.left).tolist(),
        "extent": axis.extent,
        "ticks": axis.tick_sets,
        "layout": axis.layout(),
        "lanes": {letter: axis.lane_shapes(letter) for letter in "xy"},
    }
