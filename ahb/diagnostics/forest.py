"""Several columns' subgroups side by side, with a test of the difference for each column."""

import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real

import pandas as pd

from ahb.diagnostics.circularity import encode_column
from ahb.diagnostics.cuts import cut_text, read_cuts
from ahb.diagnostics.results import ForestColumn, Subgroup
from ahb.diagnostics.subgroups import subgroups_at
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.follow_up import empty_times

MOST_COLUMNS = 12
USUAL_BANDS, MOST_BANDS = 4, 10
_BANDS = re.compile(r"\s*(\d{1,9})\s*(?:bands?|groups?)\s*", re.IGNORECASE)
_NAME_THEM = 'Name the columns, as in ["age", "sex"] or {"age": [35, 50], "sex": None}.'


def forest_columns(fit: Fit, asked: object) -> list[ForestColumn]:
    """From a name, a list of names, or a mapping of each to how it is split."""
    if isinstance(asked, pd.DataFrame):
        raise InputError(_NAME_THEM)
    if not isinstance(asked, Mapping):
        is_list = isinstance(asked, Iterable) and not isinstance(asked, str)
        asked = dict.fromkeys(map(str, asked if is_list else [asked]))  # type: ignore[call-overload]
    if len(asked) > MOST_COLUMNS:
        raise InputError(f"A forest plot holds up to {MOST_COLUMNS} columns, not {len(asked):,}.")
    return [forest_column(fit, str(name), split) for name, split in asked.items()]


def forest_column(fit: Fit, name: str, split: object = None) -> ForestColumn:
    """`split` is None, a number of bands, text such as "3 bands", or cut points."""
    column = encode_column(fit, name)
    if isinstance(split, str) and (typed := _BANDS.fullmatch(split)):
        split = int(typed[1])
    if not isinstance(split, Real):
        cuts = read_cuts(column.covariate, column.values[fit.focal], split)
        return ForestColumn(column=name, bands=USUAL_BANDS, cuts=cuts)
    if not isinstance(split, Integral) or not 2 <= int(split) <= MOST_BANDS:
        raise InputError(
            f'"{name}" can have 2 to {MOST_BANDS} bands, not {split}. For a cut point, give a list '
            f'or text: [{split}] or "{split}".'
        )
    return ForestColumn(column=name, bands=int(split), cuts=[])


def split_text(fit: Fit, chosen: ForestColumn) -> str:
    """What to type for it. Empty for the usual split."""
    if not chosen["cuts"]:
        return f"{chosen['bands']} bands" * (chosen["bands"] != USUAL_BANDS)
    covariate = encode_column(fit, chosen["column"]).covariate
    texts = [cut_text(covariate, cut) for cut in chosen["cuts"]]
    return ("; " if "," in "".join(texts) else ", ").join(texts)


def visible_columns(fit: Fit, stored: Sequence[ForestColumn]) -> list[ForestColumn]:
    """Those that this fit can split. The reader of a link lacks some, whose cut points are data."""
    names, visible = set(map(str, fit.table.columns)) - empty_times(fit), []
    for each in stored:
        try:
            column = encode_column(fit, each["column"]) if each["column"] in names else None
        except InputError:
            continue
        if column is not None:
            values = pd.Series(column.values[fit.focal])
            cuts = each["cuts"] if column.covariate.kind != "category" else []
            inside = sorted({cut for cut in cuts if values.min() <= cut < values.max()})
            visible.append(each | {"cuts": inside})
    return visible


def latest_columns(fit: Fit, stored: Sequence[ForestColumn]) -> list[ForestColumn]:
    if not (columns := visible_columns(fit, stored)):
        raise InputError(_NAME_THEM)
    return columns


def forest(fit: Fit, columns: Sequence[ForestColumn]) -> pd.DataFrame:
    """One row for each subgroup: its `column`, its `group`, and what `subgroups` gives."""
    tables = [subgroups_at(fit, e["column"], e["bands"], e["cuts"]) for e in columns]
    return stacked(tables, len(columns))


def stacked(tables: Sequence[pd.DataFrame], looked_at: int) -> pd.DataFrame:
    """`p_adjusted` allows for the number of columns that were looked at, by Bonferroni's rule."""
    names = ["column", "group", *Subgroup.__annotations__, "p_value"]
    parts = [
        each.assign(column=each.index.name, group=each.index).reindex(columns=names)
        for each in tables
    ]
    whole = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=names)
    return whole.assign(p_adjusted=(looked_at * whole["p_value"].astype(float)).clip(upper=1))
