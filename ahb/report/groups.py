"""A unit's matches and group as text: people's records, so only where the author asks for them."""

from typing import Any

import numpy as np

from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch, unit_match
from ahb.wording.counting import counting_note, outcome_cells, outcome_titles
from ahb.wording.matches import flat_sum, line_values, match_header, match_lines
from ahb.wording.names import unit_names
from ahb.wording.rule import member_text, unit_rule
from ahb.wording.sampling import sampling_cells, sampling_text, sampling_titles
from ahb.wording.sentences import unit_sum
from ahb.wording.text import arm_label, column_label, isolated

MOST_PINNED_ROWS = 1_000
_FEWEST_UNLISTED = 3  # of an arm: with fewer, its mean gives their outcomes away
_WITHHELD = "Withheld: they would reveal the outcome of someone who is not listed"


def group_header(fit: Fit) -> list[str]:
    labels = (column_label(fit, name) for name in fit.study.roles.covariates)
    return ["Unit", "Arm", *outcome_titles(fit), *sampling_titles(fit), "Predicted", *labels]


def leading_cells(fit: Fit, rows: np.ndarray) -> list[list[str]]:
    """Each row's cells before the covariates. The prediction is for the row's own arm."""
    study, names, show = fit.study, unit_names(fit), fit.outcome_amounts
    predicted = fit.predictions.under(study.t).tolist()
    arms = {arm: arm_label(fit, arm) for arm in (False, True)}
    return [
        [
            names[r],
            arms[study.t[r]],
            *outcome_cells(fit, r),
            *sampling_cells(fit, r),
            show(predicted[r]),
        ]
        for r in rows
    ]


def unit_card(fit: Fit, match: UnitMatch, with_values: bool = True) -> dict[str, Any]:
    """The unit's matches and its difference, then its rule and the effect for units like it.

    A line of `matches` is its kind, its row, its first cells, a 1 for each value that differs, and
    those values. Without `with_values` they are None where the row gives them.
    """
    effect, show = match.effect, fit.amounts
    flags = []
    if not match.in_average:
        flags.append("This unit's effect is not part of the average.")
    if effect["poor_overlap"]:
        flags.append("Its chance of treatment is outside the other arm's range: a weak match.")
    interval = show.interval(effect["low"], effect["high"])
    card = {
        "effect": f"Effect {show(effect['cate'], signed=True)} (95% interval {interval})",
        "rule": unit_rule(fit, match.row) or ["Every unit: no covariate is restricted"],
        "sum": [line[:3] for line in unit_sum(fit, effect) if line[3] != "part"],
        "flags": " ".join(flags),
        "sampling": sampling_text(fit, match.row),
    }
    if not fit.has_matches:
        return card
    lines = match_lines(fit, match)
    return card | {
        "subtraction": flat_sum(fit, match),
        "matches": [
            [
                *(line.kind, line.row, line.cells, "".join(np.where(line.differs, "1", "0"))),
                line_values(fit, match, line) if with_values or line.row is None else None,
            ]
            for line in lines
        ],
    }


def chosen_card(fit: Fit, row: int, note: str = "", with_group: bool = False) -> dict[str, Any]:
    """In the group the unit comes first, then the other arm, then its own, in the table's order."""
    study, match = fit.study, unit_match(fit, row)
    members = match.members
    keys = (study.positions[members], study.t[members] == study.t[row], members != row)
    shown = members[np.lexsort(keys)][: MOST_PINNED_ROWS * with_group]
    card, unlisted = unit_card(fit, match), np.setdiff1d(members, [row, *match.matches])
    if not with_group and any(0 < n < _FEWEST_UNLISTED for n in np.bincount(study.t[unlisted])):
        card["sum"] = [(_WITHHELD, "", ""), card["sum"][-1]]
    return card | {
        "title": f"Unit {isolated(unit_names(fit)[row])} · {arm_label(fit, study.t[row])}",
        "note": note,
        "counting": counting_note(fit),
        "match_header": match_header(fit, bool(study.t[row])),
        "size": len(members),
        "treated": study.t[shown].tolist(),
        "rows": [
            [*cells, *(member_text(fit, row, name, member) for name in study.roles.covariates)]
            for member, cells in zip(shown, leading_cells(fit, shown), strict=True)
        ],
    }
