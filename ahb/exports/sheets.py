"""The tables that can be exported. Their rows are made as they are written."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ahb.fit.fit import Fit
from ahb.fit.pairs import PAIR_COLUMNS, count_pairs, line_leaders, listed_pairs
from ahb.tables.names import column_named

_ROWS_AT_A_TIME = 10_000
_UNITS_AT_A_TIME = 1_000
_ROWS_BETWEEN_REPORTS = 200


@dataclass(frozen=True)
class Sheet:
    """A cell is None, a bool, an int, a float, a timestamp or text."""

    header: list[str]
    length: int
    rows: Iterable[Sequence[Any]]


def with_progress(sheet: Sheet, report: Callable[[float], None]) -> Sheet:
    def rows() -> Iterator[Sequence[Any]]:
        for place, row in enumerate(sheet.rows):
            if not place % _ROWS_BETWEEN_REPORTS:
                report(place / sheet.length)
            yield row

    return Sheet(sheet.header, sheet.length, rows())


def rows_sheet(fit: Fit) -> Sheet:
    """The user's table as it was, then what the run adds under names that it does not use."""
    study, table = fit.study, fit.table
    status = np.full(len(study), "no box of its own", object)
    status[fit.focal], status[fit.trimmed] = "matched", "trimmed"
    status[fit.unmatched], status[fit.undecided] = "unmatched", "undecided"

    def spread(values: np.ndarray, left_out: Any = np.nan) -> np.ndarray:
        whole = np.full(len(table), left_out, float if values.dtype == float else object)
        whole[study.positions] = values
        return whole

    added = {
        "unit": table.index.to_flat_index(),
        "status": spread(status, "left out"),
        "treated": spread(study.t.astype(int)),
        "weight": spread(fit.weights, 0.0),
        **{name: spread(values) for name, values in _row_columns(fit).items()},
        "f0": spread(fit.predictions.f0),
        "f1": spread(fit.predictions.f1),
        "propensity": spread(expit(fit.predictions.logit)),
        **{
            name: spread(values.reindex(range(len(study))).to_numpy())
            for name, values in fit.units.filter(["cate", "difference"]).items()
        },
    }
    names = [str(name) for name in table.columns]
    own, prefix = [table.iloc[:, k] for k in range(len(names))], _free_prefix(names, added)
    return _sheet([*names, *(prefix + name for name in added)], [*own, *added.values()])


def framed_sheet(before: pd.DataFrame, table: pd.DataFrame, after: pd.DataFrame) -> Sheet:
    """The user's columns between ours, which get names that theirs do not use."""
    names = [str(name) for name in table.columns]
    prefix = _free_prefix(names, [*before, *after])
    header = [*(prefix + name for name in before), *names, *(prefix + name for name in after)]
    parts = (before, table, after)
    return _sheet(header, [part.iloc[:, k] for part in parts for k in range(part.shape[1])])


def _free_prefix(names: Sequence[str], added: Iterable[str]) -> str:
    taken, prefix, attempt = {name.strip().casefold() for name in names}, "ahb_", 1
    while any(prefix + name in taken for name in added):
        attempt += 1
        prefix = f"ahb{attempt}_"
    return prefix


def effects_sheet(fit: Fit) -> Sheet:
    units = fit.units.iloc[_table_order(fit)]
    rows = units.index.to_numpy()
    columns = [fit.unit_ids[rows], fit.study.t[rows].astype(int), *(units[c] for c in units)]
    own = {name: values[rows] for name, values in _row_columns(fit).items()}
    return _sheet(["unit", "treated", *units, *own], [*columns, *own.values()])


def boxes_sheet(fit: Fit) -> Sheet:
    boxes = fit.boxes.found.take(_table_order(fit))
    columns: dict[str, Any] = {"unit": fit.unit_ids[boxes.rows]}
    columns |= {name: weights[boxes.rows] for name, weights in _sample_weight(fit).items()}
    for name in fit.study.roles.covariates:
        kind = fit.study.covariate(name).kind
        low, high, levels, missing = boxes.conditions(fit.study.names.index(name))
        if kind == "category":
            spellings = _spellings(fit, name)
            columns[f"{name}_levels"] = [
                json.dumps(
                    [s for code, on in levels.items() if on[box] for s in spellings[code]],
                    ensure_ascii=False,
                )
                for box in range(len(boxes))
            ]
        else:
            for end, bounds in (("low", low), ("high", high)):
                values = np.full(len(boxes), np.nan) if bounds is None else bounds
                columns[f"{name}_{end}"] = list(map(fit.study.covariate(name).decoded, values))
        columns[f"{name}_missing"] = np.zeros(len(boxes), bool) if missing is None else missing
    return _sheet(list(columns), list(columns.values()))


def matches_sheet(fit: Fit) -> Sheet:
    """One row per unit and match. A run from format 1 has only its groups to give."""
    if not fit.has_matches:
        return groups_sheet(fit)
    study, ids, y = fit.study, _cells(fit.unit_ids), fit.outcome.values
    unseen, order = fit.predictions.under(~study.t), _table_order(fit)
    header = ["unit", "treated", "unit_outcome", "unit_predicted", "match", *PAIR_COLUMNS]
    # `outcome` is already the value that a row counts as.
    of_units = _sample_weight(fit) | _follow_up(fit)
    header += [*(f"unit_{name}" for name in of_units), *of_units]
    units, matches = _by_row(fit, of_units), _by_row(fit, _as_listed(fit, of_units))

    def rows() -> Iterator[Sequence[Any]]:
        for start in range(0, len(order), _UNITS_AT_A_TIME):
            pairs = listed_pairs(fit, fit.focal[order[start : start + _UNITS_AT_A_TIME]])
            for unit, match, *numbers in zip(*(pairs[c].tolist() for c in pairs), strict=True):
                own = ids[unit], int(study.t[unit]), float(y[unit]), float(unseen[unit])
                yield *own, ids[match], *numbers, *units[unit], *matches[match]

    return Sheet(header, count_pairs(fit), rows())


def groups_sheet(fit: Fit) -> Sheet:
    """One row per unit and member of its box. `share` is its part in its arm's mean there."""
    study, ids = fit.study, _cells(fit.unit_ids)
    arms, outcomes = study.t.astype(int).tolist(), study.outcome.values.tolist()
    of_members = _sample_weight(fit) | _follow_up(fit)
    members, weights = _by_row(fit, of_members), study.sample_weights

    def rows() -> Iterator[Sequence[Any]]:
        for unit in fit.focal[_table_order(fit)]:
            group = fit.boxes.members(unit)
            totals = np.bincount(study.t[group], weights[group]).tolist()
            for row in group[np.argsort(study.positions[group])].tolist():
                arm = arms[row]
                role = "match" if arm != arms[unit] else "itself" if row == unit else "same arm"
                share = float(weights[row]) / totals[arm]
                yield ids[unit], ids[row], role, arm, outcomes[row], share, *members[row]

    length = int(fit.units[["n_treated", "n_control"]].to_numpy().sum())
    header = ["unit", "member", "role", "treated", "outcome", "share", *of_members]
    return Sheet(header, length, rows())


def _sample_weight(fit: Fit) -> dict[str, np.ndarray]:
    return {} if fit.outcome.sampling is None else {"sample_weight": fit.outcome.sampling}


def _follow_up(fit: Fit) -> dict[str, np.ndarray]:
    """`event` ended the `duration`, even if after the horizon. `censored` is before the horizon."""
    if (follow_up := fit.outcome.follow_up) is None:
        return {}
    events, censored = follow_up.events.astype(int), follow_up.censored.astype(int)
    return {"duration": follow_up.durations, "event": events, "censored": censored}


def _row_columns(fit: Fit) -> dict[str, np.ndarray]:
    """What a run with sampling weights, or with a time to an event, adds for each row."""
    counted = {"counts_as": fit.outcome.values} if fit.outcome.follow_up else {}
    return _sample_weight(fit) | _follow_up(fit) | counted


def _as_listed(fit: Fit, columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A line that stands for several rows has their totals: of weight, time and events."""
    leaders = line_leaders(fit)
    return {name: np.bincount(leaders, v, len(v)).astype(v.dtype) for name, v in columns.items()}


def _by_row(fit: Fit, columns: dict[str, np.ndarray]) -> list[tuple[Any, ...]]:
    lines = zip(*(values.tolist() for values in columns.values()), strict=True)
    return list(lines) or [()] * len(fit.study)


def _table_order(fit: Fit) -> np.ndarray:
    return np.argsort(fit.study.positions[fit.focal])


def _spellings(fit: Fit, name: str) -> dict[float, list[Any]]:
    """Each level as the table spells it: "Male" and "male " are one level, and both are inside."""
    cells = _cells(column_named(fit.table, name).iloc[fit.study.positions])
    found: dict[float, dict[Any, None]] = {}
    for code, cell in zip(fit.study.values(name).tolist(), cells, strict=True):
        if not np.isnan(code):
            found.setdefault(code, {})[str(cell) if isinstance(cell, pd.Timestamp) else cell] = None
    return {code: list(spellings) for code, spellings in found.items()}


def _sheet(header: list[str], columns: list[Any]) -> Sheet:
    series = [pd.Series(c.to_flat_index() if isinstance(c, pd.Index) else c) for c in columns]

    def rows() -> Iterator[Sequence[Any]]:
        for start in range(0, len(series[0]), _ROWS_AT_A_TIME):
            part = [_cells(column.iloc[start : start + _ROWS_AT_A_TIME]) for column in series]
            yield from zip(*part, strict=True)

    return Sheet(header, len(series[0]), rows())


def _cells(column: pd.Series | pd.Index) -> list[Any]:
    # Float32 comes out widened, as the boxes saw it, so that it compares rightly with a bound.
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return np.where(column.isna(), np.array(None), column.to_numpy(object)).tolist()
    return [_cell(value) for value in column.tolist()]


def _cell(value: Any) -> Any:
    if isinstance(value, np.bool_ | np.integer | np.floating):
        value = value.item()
    if isinstance(value, float):
        return None if value != value else value
    if isinstance(value, str | int | pd.Timestamp):
        return value
    return None if pd.api.types.is_scalar(value) and pd.isna(value) else str(value)
