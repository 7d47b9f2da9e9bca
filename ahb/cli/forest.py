"""`--forest`: the columns and cut points of a report's forest plot."""

from collections.abc import Sequence

from ahb.cli.options import comma_list
from ahb.diagnostics.forest import forest_columns
from ahb.fit.fit import Fit
from ahb.storage.annotations import Annotations


def with_forest(fit: Fit, annotations: Annotations, flags: Sequence[str] | None) -> Annotations:
    if flags is None:
        return annotations
    names, asked = set(map(str, fit.table.columns)), dict[str, str]()
    for text in flags:
        column, equals, split = text.rpartition("=")
        if text in names:
            asked[text] = ""
        elif equals:
            asked[column.strip()] = split
        else:
            asked |= dict.fromkeys(comma_list(text), "")
    return annotations.changed(forest=forest_columns(fit, asked))
