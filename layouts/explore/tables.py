"""The matched group and the units, as columns and as pages of rows. Cells are ready-made text."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.follow_up import has_censoring, statuses
from ahb.fit.unit import UnitMatch, boxes_served
from ahb.memo import per_fit
from ahb.plots.selection import Selection, selected
from ahb.wording.counting import COUNTS_AS, counting_note, outcome_cells, tally_text
from ahb.wording.matches import weight_text
from ahb.wording.names import unit_names
from ahb.wording.rule import focal_rules, member_text
from ahb.wording.sampling import sampling_cells, sampling_titles, weighted
from ahb.wording.text import column_label
from layouts.explore.unit import arm_text
from layouts.parts import ROWS_A_PAGE, Row, column

_ARM_CLASSES = {"treated": "isArm(params, true)", "control": "isArm(params, false)"}
_AVERAGED = "From its matches. The average effect is the mean of this column"
_OUTCOME_FIELDS = ("y", "counts_as")


class Paging(NamedTuple):
    """Which rows a table asks for. `sort` holds fields, each with whether it ascends."""

    start: int = 0
    sort: tuple[tuple[str, bool], ...] = ()
    search: str = ""


def group_columns(fit: Fit) -> list[Row]:
    return [
        *_leading_columns(),
        *_outcome_columns(fit),
        *_sampling_columns(fit),
        _wrapped("f1", "Predicted if treated", True),
        _wrapped("f0", "Predicted if not", True),
        *_covariate_columns(fit),
    ]


def unit_columns(fit: Fit) -> list[Row]:
    (name, arm), averaged = _leading_columns(), weighted(fit, _AVERAGED)
    sampling = _sampling_columns(fit)
    wide = 104 if fit.outcome.binary else 88  # for "−100.0 points"
    width = 498 - wide - sum(each["minWidth"] for each in sampling)  # the rule stays in view
    return [
        name,
        *([arm] if fit.study.estimand.covers_both_arms else []),
        *(
            [column("difference", "Difference", True, minWidth=wide, headerTooltip=averaged)]
            * fit.has_matches
        ),
        *sampling,
        column("cate", "Effect", True, minWidth=88, headerTooltip="For units like it"),
        column(
            "rule", "Box", minWidth=width, sortable=False, cellClass="rule", tooltipField="rule"
        ),
        column("interval", "95% interval", True, minWidth=168, headerTooltip="Sorts by width"),
        column("n_treated", "Treated", True, headerTooltip="Treated units in the box"),
        column("n_control", "Controls", True, headerTooltip="Controls in the box"),
        column("poor_overlap", "Overlap"),
        *_outcome_columns(fit),
        *_covariate_columns(fit),
    ]


def served_columns(fit: Fit) -> list[Row]:
    columns = [
        column("name", "Box of unit", pinned="left", width=110, flex=0, tooltipField="name"),
        column("weight", "Weight as its match" if fit.has_matches else "Weight in it", True),
        *_sampling_columns(fit),
        column("matches", "Other arm in box", True),
        column("cate", "Its effect", True),
        *_covariate_columns(fit),
    ]
    return [each | {"sortable": False} for each in columns]


def group_page(fit: Fit, match: UnitMatch, selection: Selection, paging: Paging) -> Row:
    """Without the unit itself, which is pinned. The other arm comes first, nearest first."""
    rows, predictions = match.members[match.members != match.row], fit.predictions
    distance = sum(np.abs(f[rows] - f[match.row]) for f in (predictions.f0, predictions.f1))
    rows = rows[np.lexsort((distance, fit.study.t[rows] == fit.study.t[match.row]))]
    page = _page(_sorted(fit, rows, paging.sort), paging)
    return {"rowData": _cells(fit, page, selection, match.row), "rowCount": len(rows)}


def served_page(fit: Fit, row: int, selection: Selection, paging: Paging) -> Row:
    served, show = boxes_served(fit, row), fit.amounts
    if fit.has_matches:
        served = served.assign(weight=served["match_weight"])
    served = served.sort_values("weight", ascending=False, kind="stable")
    rows = _page(served.index.to_numpy(), paging)
    data = [
        cells
        | {"weight": weight_text(each["weight"]) if each["weight"] else "not a match"}
        | {"matches": f"{each['matches']:,}", "cate": show(each["cate"], True)}
        for cells, each in zip(
            _cells(fit, rows, selection), served.loc[rows].to_dict("records"), strict=True
        )
    ]
    return {"rowData": data, "rowCount": len(served)}


def pinned_rows(fit: Fit, match: UnitMatch | None) -> tuple[list[Row], list[Row]]:
    """The unit above its group, and each arm's means below."""
    if match is None:
        return [], []
    means, show = [], fit.outcome_amounts
    for arm in (True, False):
        rows = match.members[fit.study.t[match.members] == arm]
        used = {
            "counts_as" if has_censoring(fit) else "y": fit.outcome.values,
            "f1" if arm else "f0": fit.predictions.under(arm),
        }
        weights = fit.study.sample_weights[rows]
        cells = {field: show(np.average(v[rows], weights=weights)) for field, v in used.items()}
        if has_censoring(fit):
            cells["y"] = tally_text(fit, rows)
        means.append({"name": "Mean", "arm": arm_text(fit, arm), "treated": arm} | cells)
    return _cells(fit, np.array([match.row]), in_box_of=match.row), means


@per_fit
def listed_units(fit: Fit, selection: Selection, paging: Paging) -> np.ndarray:
    """The rows of the unit table, in its order."""
    rows = _found(fit, paging.search.strip().casefold())
    return _sorted(fit, rows[selected(fit, selection)[rows]], paging.sort)


def position_of(fit: Fit, row: int, selection: Selection, paging: Paging) -> int | None:
    """In the unit table, if it is there."""
    found = np.flatnonzero(listed_units(fit, selection, paging) == row)
    return int(found[0]) if len(found) else None


def units_page(fit: Fit, selection: Selection, paging: Paging) -> Row:
    found = listed_units(fit, selection, paging._replace(start=0))
    rows, show = _page(found, paging), fit.amounts
    lines = fit.units.loc[rows].to_dict("records")
    effects = [
        {
            **{
                name: show(unit[name], signed=True)
                for name in ("difference", "cate")
                if name in unit
            },
            "interval": show.interval(unit["low"], unit["high"]),
            "n_treated": f"{unit['n_treated']:,}",
            "n_control": f"{unit['n_control']:,}",
            "rule": " and ".join(rule) or "every unit",
            "poor_overlap": "poor" if unit["poor_overlap"] else "in range",
        }
        for rule, unit in zip(focal_rules(fit, rows), lines, strict=True)
    ]
    data = [cells | effect for cells, effect in zip(_cells(fit, rows), effects, strict=True)]
    some = f"{len(found):,} of " if selection or paging.search else ""
    return {"rowData": data, "rowCount": len(found), "note": f"{some}{len(fit.units):,} units."}


def _wrapped(field: str, title: str, numeric: bool) -> Row:
    """Wide enough for its title on two lines."""
    width = max(84, 28 + 4 * len(title), *(28 + 7 * len(word) for word in title.split()))
    return column(field, title, numeric, wrapHeaderText=True, minWidth=width)


def _leading_columns() -> list[Row]:
    return [
        column("name", "Unit", pinned="left", width=72, minWidth=72, flex=0, tooltipField="name"),
        column("arm", "Arm", minWidth=120, tooltipField="arm", cellClassRules=_ARM_CLASSES),
    ]


def _outcome_columns(fit: Fit) -> list[Row]:
    own = _wrapped("y", column_label(fit, fit.outcome.name), True)
    if fit.outcome.follow_up:
        own |= {"minWidth": max(160, own["minWidth"]), "tooltipField": "y"}
    counted = column("counts_as", COUNTS_AS, True, minWidth=84, headerTooltip=counting_note(fit))
    return [own, *[counted] * has_censoring(fit)]


def _sampling_columns(fit: Fit) -> list[Row]:
    return [_wrapped("sample_weight", title, True) for title in sampling_titles(fit)]


def _covariate_columns(fit: Fit) -> list[Row]:
    columns = []
    for name in fit.study.roles.covariates:
        field, is_number = (
            f"x{fit.study.names.index(name)}",
            fit.study.covariate(name).kind == "number",
        )
        each = _wrapped(field, column_label(fit, name), is_number)
        columns.append(each if is_number else each | {"minWidth": max(130, each["minWidth"])})
    return columns


def _predicted(fit: Fit) -> dict[str, np.ndarray]:
    return {"f0": fit.predictions.f0, "f1": fit.predictions.f1}


def _cells(
    fit: Fit, rows: np.ndarray, selection: Selection = (), in_box_of: int | None = None
) -> list[Row]:
    def text(k: int, row: int) -> str:
        if in_box_of is None:
            return study.covariates[k].text(study.x[row, k])
        return member_text(fit, in_box_of, study.covariates[k].name, row)

    inside = selected(fit, selection)
    study, names, show = fit.study, unit_names(fit), fit.outcome_amounts
    return [
        {"unit": names[row], "name": names[row], "treated": bool(study.t[row])}
        | {"arm": arm_text(fit, study.t[row]), "outside": not inside[row]}
        | {field: show(values[row]) for field, values in _predicted(fit).items()}
        | dict(zip(_OUTCOME_FIELDS, outcome_cells(fit, row), strict=False))
        | dict(zip(["sample_weight"], sampling_cells(fit, row), strict=False))
        | {f"x{k}": text(k, row) for k in range(len(study.covariates))}
        for row in rows
    ]


@per_fit
def _found(fit: Fit, text: str) -> np.ndarray:
    """Focal rows whose name or one of whose levels holds the text, in the table's order."""
    rows = fit.focal[np.argsort(fit.study.positions[fit.focal])]
    if not text:
        return rows
    hits = np.array([text in name.casefold() for name in unit_names(fit)[rows]])
    for covariate, values in zip(fit.study.covariates, fit.study.x.T, strict=True):
        levels = [k for k, level in enumerate(covariate.levels) if text in str(level).casefold()]
        hits |= np.isin(values[rows], levels)
    return rows[hits]


def _page(rows: np.ndarray, paging: Paging) -> np.ndarray:
    return rows[paging.start : paging.start + ROWS_A_PAGE]


def _sorted(fit: Fit, rows: np.ndarray, sort: tuple[tuple[str, bool], ...]) -> np.ndarray:
    for field, ascending in reversed(sort):
        keys = pd.Series(_sort_keys(fit, rows, field))
        rows = rows[keys.sort_values(ascending=ascending, kind="stable").index]
    return rows


def _sort_keys(fit: Fit, rows: np.ndarray, field: str) -> np.ndarray:
    by_row = _predicted(fit) | {f"x{k}": values for k, values in enumerate(fit.study.x.T)}
    by_row |= dict.fromkeys(_OUTCOME_FIELDS, fit.outcome.values)
    by_row |= {"arm": fit.study.t, "sample_weight": fit.study.sample_weights}
    if follow_up := fit.outcome.follow_up:  # the events, then the censored, each earliest first
        by_row["y"] = follow_up.times - 2 * follow_up.horizon * statuses(fit)
    if field in by_row:
        return by_row[field][rows]
    if field == "name":
        return (unit_names(fit) if fit.unit_ids.dtype == object else fit.unit_ids.to_numpy())[rows]
    if field not in ("interval", *fit.units.columns) or not np.isin(rows, fit.focal).all():
        raise InputError(f'This table has no column "{field}" to sort by.')
    units = fit.units.loc[rows]
    return (units["high"] - units["low"] if field == "interval" else units[field]).to_numpy()
