"""A table of new units, coded as the study's covariates."""

from datetime import tzinfo
from typing import NamedTuple

import numpy as np
import pandas as pd

from ahb.errors import InputError, likely_meant, quoted
from ahb.fit.fit import Fit
from ahb.tables.columns import Column, with_compact_dates
from ahb.tables.covariate import Covariate
from ahb.tables.levels import Levels, find_levels, is_no, is_yes
from ahb.tables.limits import check_shape
from ahb.tables.names import column_named, require_frame


class NewUnits(NamedTuple):
    x: np.ndarray  # as `Study.x`
    unknown: np.ndarray  # units by covariates: a level that the study lacks, and NaN in `x`


def encode_new(fit: Fit, table: pd.DataFrame, flag_unknown: bool) -> NewUnits:
    """Only the covariates are read. An unknown level is refused, unless it is to be flagged."""
    require_frame(table)
    study, names = fit.study, [str(name) for name in table.columns]
    if lacking := [name for name in study.roles.covariates if name not in names]:
        hint = likely_meant(lacking[0], [name for name in names if name not in study.names])
        raise InputError(
            f"The new people lack the column{'s' * (len(lacking) > 1)} {quoted(lacking)}, which "
            f"the study matched on. {hint and f'{hint} '}Give every covariate, under the same name."
        )
    if not len(table):
        raise InputError("The table of new people has no rows. Check the file, or its filter.")
    check_shape(len(table), len(study.names))
    x, unknown = np.empty((len(table), len(study.names))), []
    for k, covariate in enumerate(study.covariates):
        cells = column_named(table, covariate.name)
        if isinstance(cells.dtype, pd.DatetimeTZDtype) and (zone := time_zone(fit, covariate.name)):
            cells = cells.dt.tz_convert(zone)
        if covariate.kind == "category":
            x[:, k], strange = _levels(covariate, Column(cells), flag_unknown)
        else:
            x[:, k], strange = _values(covariate, study.x[:, k], cells), np.zeros(len(x), bool)
        unknown.append(strange)
    return NewUnits(x, np.column_stack(unknown))


def time_zone(fit: Fit, name: str) -> tzinfo | None:
    """The study's dates are on the clock of their column, so a new unit's must be too."""
    return getattr(column_named(fit.table, name).dtype, "tz", None)


def _values(covariate: Covariate, known: np.ndarray, cells: pd.Series) -> np.ndarray:
    if covariate.kind == "date":
        return Column(with_compact_dates(cells)).dates()
    column = Column(cells)
    if column.kind == "category" and np.isin(known[~np.isnan(known)], (0, 1)).all():
        levels = find_levels(column.cells)
        if all(is_yes(level) or is_no(level) for level in levels.values):
            return np.array([*map(is_yes, levels.values), np.nan])[levels.codes]
    return column.numbers("leave the cell blank")


def _levels(covariate: Covariate, column: Column, flag: bool) -> tuple[np.ndarray, np.ndarray]:
    """Another file may write 2 as "2.0", or yes as 1."""
    known, found = Levels(covariate.levels, (), np.empty(0)), find_levels(column.cells)
    codes = [known.find(level) for level in found.values]
    for is_answer, code in zip((is_no, is_yes), known.no_and_yes() or (), strict=False):
        codes = [code if is_answer(v) else old for v, old in zip(found.values, codes, strict=True)]
    values = np.array([*codes, None], float)[found.codes]
    unknown = np.isnan(values) & (found.codes >= 0)
    if unknown.any() and not flag:
        first = found.values[found.codes[unknown.argmax()]]
        hint = likely_meant(first, list(map(str, covariate.levels)))
        way_out = (
            'Correct it, or set `unknown_levels` to "flag", which gives such people no number.'
        )
        expected = f"one of the study's levels, {quoted(covariate.levels, 8)}"
        column.refuse_any(unknown, expected, f"{hint} {way_out}".strip())
    return values, unknown
