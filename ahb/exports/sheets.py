"""The tables that can be exported. Their rows are made as they are written."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ahb.fit.fit import Fit
from ahb.fit.pairs import PAIR_COLUMNS, count_pairs, listed_pairs
from ahb.tables.names import column_named

_ROWS_AT_A_TIME = 10_000
_UNITS_AT_A_TIME = 1_000


@dataclass(frozen=True)
class Sheet:
    """A cell is None, a bool, an int, a float, a timestamp or text."""

    header: list[str]
    length: int
    rows: Iterable[Sequence[Any]]


def rows_sheet(fit: Fit) -> Sheet:
    """The user's table as it was, then what the run adds under names that it does not use."""
    study, table = fit.study, fit.table
    status = np.full(len(study), "no box of its own", object)
    status[fit.focal], status[fit.trimmed] = "matched", "trimmed"
    status[fit.unmatched], status[fit.undecided] = "unmatched", "undecided"

    def spread(values: np.ndarray, left_out: Any = None) -> np.ndarray:
        whole = np.full(len(table), left_out, object)
        whole[study.positions] = values
        return whole

    added = {
        "unit": table.index.to_flat_index(),
        "status": spread(status, "left out"),
        "treated": spread(study.t.astype(int)),
        "weight": spread(fit.weights, 0.0),
        "f0": spread(fit.predictions.f0),
        "f1": spread(fit.predictions.f1),
        "propensity": spread(expit(fit.predictions.logit)),
        **{
            name: spread(values.reindex(range(len(study))).to_numpy())
            for name, values in fit.units.filter(["cate", "difference"]).items()
        },
    }
    names = [str(name) for name in table.columns]
    taken, prefix, attempt = {name.strip().casefold() for name in names}, "ahb_", 1
    while any(prefix + name in taken for name in added):
        attempt += 1
        prefix = f"ahb{attempt}_"
    own = [table.iloc[:, k] for k in range(len(names))]
    return _sheet([*names, *(prefix + name for name in added)], [*own, *added.values()])


def effects_sheet(fit: Fit) -> Sheet:
    units = fit.units.iloc[_table_order(fit)]
    rows = units.index.to_numpy()
    columns = [fit.unit_ids[rows], fit.study.t[rows].astype(int), *(units[c] for c in units)]
    return _sheet(["unit", "treated", *units], columns)


def boxes_sheet(fit: Fit) -> Sheet:
    boxes = fit.boxes.found.take(_table_order(fit))
    columns: dict[str, Any] = {"unit": fit.unit_ids[boxes.rows]}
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

    def rows() -> Iterator[Sequence[Any]]:
        for start in range(0, len(order), _UNITS_AT_A_TIME):
            pairs = listed_pairs(fit, fit.focal[order[start : start + _UNITS_AT_A_TIME]])
            for unit, match, *numbers in pairs.itertuples(index=False):
                own = ids[unit], int(study.t[unit]), float(y[unit]), float(unseen[unit])
                yield *own, ids[match], *numbers

    return Sheet(header, count_pairs(fit), rows())


def groups_sheet(fit: Fit) -> Sheet:
    """One row per unit and member of its box. `share` is 1 over the members of that arm."""
    study, ids = fit.study, _cells(fit.unit_ids)
    arms, outcomes = study.t.astype(int).tolist(), study.outcome.values.tolist()

    def rows() -> Iterator[Sequence[Any]]:
        for unit in fit.focal[_table_order(fit)]:
            group = fit.boxes.members(unit)
            shares = (1 / np.bincount(study.t[group])).tolist()
            for row in group[np.argsort(study.positions[group])].tolist():
                arm = arms[row]
                role = "match" if arm != arms[unit] else "itself" if row == unit else "same arm"
                yield ids[unit], ids[row], role, arm, outcomes[row], shares[arm]

    length = int(fit.units[["n_treated", "n_control"]].to_numpy().sum())
    return Sheet(["unit", "member", "role", "treated", "outcome", "share"], length, rows())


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
    return [_cell(value) for value in column.tolist()]


def _cell(value: Any) -> Any:
    if isinstance(value, np.bool_ | np.integer | np.floating):
        value = value.item()
    if isinstance(value, float):
        return None if value != value else value
    if isinstance(value, str | int | pd.Timestamp):
        return value
    return None if pd.api.types.is_scalar(value) and pd.isna(value) else str(value)
