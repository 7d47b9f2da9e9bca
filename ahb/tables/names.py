"""The names of a table's columns and the IDs of its rows."""

from collections.abc import Iterable

import pandas as pd

from ahb.errors import InputError, require_name
from ahb.tables.levels import plain


def under_ids(table: pd.DataFrame, id_column: str | None = None) -> pd.DataFrame:
    """The table under unique IDs: its ID column's if one is named, else its own index.

    Where IDs repeat, each one's rows are numbered in the table's order: "p7 (1)", "p7 (2)".
    """
    require_frame(table)
    if id_column is None:
        if not table.index.is_unique:
            reset = "reset_index()" if any(table.index.names) else "reset_index(drop=True)"
            raise InputError(
                f"The table's index repeats the label {_first_repeat(table.index)}, so its rows "
                f"cannot be told apart. Use {reset}, or name an ID column."
            )
        return table.copy(deep=False)
    ids = column_named(table, id_column)
    if isinstance(ids.dtype, pd.CategoricalDtype):
        ids = ids.astype(object).infer_objects()
    absent = ids.isna().to_numpy()
    if not pd.api.types.is_numeric_dtype(ids):
        absent = absent | (ids.astype("str").str.strip() == "").to_numpy()
    if absent.any():
        raise InputError(
            f'ID column "{id_column}" is empty in {row_name(table.index, int(absent.argmax()))}. '
            "Give every row an ID, or use no ID column."
        )
    if not ids.is_unique:
        text = ids.map(plain).astype("str").reset_index(drop=True)
        ids = text + " (" + (text.groupby(text).cumcount() + 1).astype("str") + ")"
    named = table.set_axis(pd.Index(ids, name=str(id_column), tupleize_cols=False))
    for name, cells in index_levels(table).items():  # they may say which rows belong together
        named[name] = cells.array
    return named


def index_levels(table: pd.DataFrame) -> pd.DataFrame:
    """The named levels of the index, less those that are columns too."""
    index, taken = table.index, set(map(str, table.columns))
    named = {str(name): k for k, name in enumerate(index.names) if name is not None}
    return pd.DataFrame({n: index.get_level_values(k) for n, k in named.items() if n not in taken})


def require_frame(table: object) -> None:
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"The table must be a pandas DataFrame, not {type(table).__name__}. "
            "Read a file with ahb.read_table, or convert the data with pandas.DataFrame."
        )


def column_named(table: pd.DataFrame, name: object) -> pd.Series:
    """The one column whose name reads as `name`."""
    return columns_named(table, [str(name)])[str(name)]


def columns_named(table: pd.DataFrame, wanted: Iterable[str]) -> dict[str, pd.Series]:
    names, columns = list(map(str, table.columns.tolist())), {}
    for name in wanted:
        require_name(name, names)
        if (count := names.count(name)) > 1:
            raise InputError(f'The table has {count} columns named "{name}". Rename all but one.')
        columns[name] = table.iloc[:, names.index(name)].rename(name)
    return columns


def row_name(index: pd.Index, position: int) -> str:
    """A row as both a spreadsheet's user (counting from 1) and a DataFrame's would look for it."""
    return f"data row {position + 1} ({index.name or 'index'} {index[position]})"


def _first_repeat(ids: pd.Index) -> str:
    return f'"{ids[ids.duplicated()].tolist()[0]}"'
