"""The labels that a table comes with. They travel with the DataFrame, into the run.

A key is a column's name, or "column=code" for one of its values, as in `Roles.labels`.
"""

from collections import Counter
from collections.abc import Collection, Mapping

import pandas as pd

from ahb.roles import LONGEST_LABEL, Level, key_of_level, one_line
from ahb.tables.levels import level_key

_KEY = "ahb.labels"  # in `DataFrame.attrs`
_FEWEST_LETTERS_KEPT = 20


class _Tag(str):
    """pandas writes `attrs` into Parquet files as JSON. As text, this names no dropped column."""

    labels: Mapping[str, str]
    codes: Mapping[str, pd.Series]  # as they were then: indicators, and columns with value labels

    def __deepcopy__(self, memo: object) -> "_Tag":
        return self  # pandas copies `attrs` in every operation

    def __getstate__(self) -> dict[str, object]:
        return {"labels": self.labels, "codes": {}}  # a pickle must not hold rows that were cut


def with_labels(table: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """The table with these labels, in place of any that it had."""
    table, names = table.copy(deep=False), [str(name) for name in table.columns]
    table.attrs = {key: value for key, value in table.attrs.items() if key != _KEY}
    if not labels:
        return table
    tag, places = _Tag("labelled by AHB"), {name: at for at, name in enumerate(names)}
    coded = {column_of(key, places) for key in labels if key not in places}
    coded |= {key for key in labels if key in places and _is_indicator(table.iloc[:, places[key]])}
    tag.labels = dict(labels)
    tag.codes = {name: table.iloc[:, places[name]] for name in coded if name is not None}
    table.attrs = {**table.attrs, _KEY: tag}
    return table


def column_labels(table: pd.DataFrame, in_headline: Collection[str] = ()) -> dict[str, str]:
    """The labels of the table's columns, and of their codes. No two columns share one.

    A column's label follows its name. Those of its codes last only while each row still has the
    code that it had, since `1 - treat` would otherwise give each arm the other's name. So does
    the label of an indicator `in_headline`, where it stands for the level 1.
    """
    tag = table.attrs.get(_KEY)
    if not isinstance(tag, _Tag):
        return {}
    places = {str(name): at for at, name in enumerate(table.columns)}
    wanted = {*in_headline, *(column_of(key, places) for key in tag.labels if key not in places)}
    checked = {name for name in tag.codes if name in places and name in wanted}
    intact = {name for name in checked if _same_codes(table.iloc[:, places[name]], tag.codes[name])}
    turned = (checked - intact) & set(in_headline)
    of_columns = {
        key: text for key, text in tag.labels.items() if key in places and key not in turned
    }
    of_codes = {
        key: label
        for key, label in tag.labels.items()
        if key not in places and column_of(key, places) in intact
    }
    return told_apart(of_columns, {name: name for name in places}) | of_codes


def declared_labels(name: str, label: str | None, of_codes: Mapping[Level, str]) -> dict[str, str]:
    """What a file says of one column, with each label on one line and of a usable length."""
    texts = {key_of_level(name, code): text for code, text in of_codes.items()}
    tidy = {key: one_line(text) for key, text in ({name: label or ""} | texts).items()}
    return {key: shortened(text) for key, text in tidy.items() if text and text != key}


def column_of(key: str, names: Mapping[str, object]) -> str | None:
    """The column that a key such as "treat=1" is about. Names and levels may hold "=" too."""
    while key not in names and "=" in key:
        key = key.rpartition("=")[0]
    return key if key in names else None


def told_apart(labels: Mapping[str, str], unlabelled: Mapping[str, str]) -> dict[str, str]:
    """Labels that would read alike each gain their own key, as in "Income (inc2)".

    `unlabelled` has every key, with what is shown for it where it has no label.
    """
    labels, marked = dict(labels), set()
    while True:
        uses = Counter(level_key(labels.get(key) or text) for key, text in unlabelled.items())
        alike = [key for key, label in labels.items() if label and uses[level_key(label)] > 1]
        if not alike:
            return labels
        for key in alike:
            room = LONGEST_LABEL - len(f" ({key})")
            usable = key not in marked and room >= _FEWEST_LETTERS_KEPT
            labels[key] = f"{shortened(labels[key], room)} ({key})" if usable else ""
        marked.update(alike)


def shortened(label: str, most: int = LONGEST_LABEL) -> str:
    return label if len(label) <= most else label[: most - 1].rstrip() + "…"


def _is_indicator(cells: pd.Series) -> bool:
    return cells.dtype.kind in "biuf" and bool(cells.dropna().between(0, 1).all())


def _same_codes(cells: pd.Series, codes: pd.Series) -> bool:
    """Rows may have been cut or sorted, as long as they keep their index."""
    if cells.array.equals(codes.array):
        return True
    if not codes.index.is_unique or codes.index.nlevels != cells.index.nlevels:
        return False
    kept = cells.dropna()
    before = codes.reindex(kept.index)
    # The slow comparison is for codes whose type has changed, as from 1 to True.
    return kept.equals(before) or kept.tolist() == before.to_numpy(object, na_value=None).tolist()
