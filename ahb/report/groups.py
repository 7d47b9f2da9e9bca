"""A unit's matched group as text: people's records, so only where the author asks for them."""

from typing import Any

import numpy as np

from ahb.fit.browse import cell_text, number_text, unit_names
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch, unit_match
from ahb.fit.words import Amounts, amounts
from ahb.plots.theme import ARM_NAMES

MOST_PINNED_ROWS = 1_000


def group_header(fit: Fit) -> list[str]:
    roles = fit.study.roles
    outcome = f"{roles.outcome} = {roles.event}" if fit.study.binary else roles.outcome
    return ["Unit", "Arm", outcome, "Predicted", *roles.covariates]


def leading_cells(fit: Fit, rows: np.ndarray) -> list[list[str]]:
    """Each row's cells before the covariates. The prediction is for the row's own arm."""
    study, names, plain = fit.study, unit_names(fit), Amounts(amounts(fit).decimals)
    predicted = np.where(study.t, fit.predictions.f1, fit.predictions.f0).tolist()
    return [
        [names[row], ARM_NAMES[study.t[row]], number_text(study.y[row]), plain(predicted[row])]
        for row in rows
    ]


def unit_card(fit: Fit, match: UnitMatch) -> dict[str, Any]:
    """The unit's effect, its rule, and the sum behind the effect."""
    effect, show = match.effect.to_dict(), amounts(fit)
    lines = [
        (f"Mean outcome of the {effect['n_treated']:,} treated", "", "mean_y_treated"),
        (f"Mean outcome of the {effect['n_control']:,} controls", "−", "mean_y_control"),
        ("Difference in the box", "=", "cate_raw"),
    ]
    if fit.settings.adjust:
        lines.append(("Correction for what still differs", "+", "correction"))
    if effect["clipping"]:
        lines.append(("Clipping to between −1 and 1", "+", "clipping"))
    lines.append(("This unit's effect", "=", "cate"))
    flags = []
    if not match.in_average:
        flags.append("This unit's effect is not part of the average.")
    if effect["poor_overlap"]:
        flags.append("Its chance of treatment is outside the other arm's range: a weak match.")
    interval = show.interval(effect["low"], effect["high"])
    return {
        "effect": f"Effect {show(effect['cate'], signed=True)} (95% interval {interval})",
        "rule": match.box.rule or ["Every unit: no covariate is restricted"],
        "sum": [[label, sign, show(effect[column])] for label, sign, column in lines],
        "flags": " ".join(flags),
    }


def pinned_group(fit: Fit, row: int, note: str) -> dict[str, Any]:
    """The unit comes first, then the other arm, then its own, each in the table's order."""
    study, match = fit.study, unit_match(fit, row)
    members = match.members
    keys = (study.positions[members], study.t[members] == study.t[row], members != row)
    shown = members[np.lexsort(keys)][:MOST_PINNED_ROWS]
    columns = [(study.covariate(name), study.values(name)) for name in study.roles.covariates]
    return unit_card(fit, match) | {
        "title": f"Unit {unit_names(fit)[row]} · {ARM_NAMES[study.t[row]]}",
        "note": note,
        "size": len(members),
        "rows": [
            [*cells, *(cell_text(covariate, values[member]) for covariate, values in columns)]
            for member, cells in zip(shown, leading_cells(fit, shown), strict=True)
        ],
    }
