"""The effect among the selected units. It is remembered by a text, which a job can be given too."""

import json
from dataclasses import astuple

import numpy as np

from ahb.diagnostics.circularity import ESTIMATED_EFFECTS
from ahb.diagnostics.results import Subgroup
from ahb.diagnostics.subgroups import subgroup
from ahb.fit.fit import Fit
from ahb.memo import per_fit
from ahb.plots.selection import Field, Filter, Selection, selected


def selection_effect(fit: Fit, selection: Selection) -> Subgroup:
    return effect_by_key(fit, selection_key(selection))


@per_fit
def effect_by_key(fit: Fit, key: str) -> Subgroup:
    selection = selection_by_key(key)
    chosen_on = [ESTIMATED_EFFECTS if f.field.is_measure else f.field.name for f in selection]
    return subgroup(fit, np.flatnonzero(selected(fit, selection)), chosen_on)


def selection_key(selection: Selection) -> str:
    return json.dumps([astuple(each) for each in selection])


def selection_by_key(key: str) -> Selection:
    return tuple(
        Filter(Field(*field), low, high, None if levels is None else tuple(levels), missing)
        for field, low, high, levels, missing in json.loads(key)
    )
