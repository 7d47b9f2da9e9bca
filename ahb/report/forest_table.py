"""The author's forest as a table, for the report and the paper."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from ahb.diagnostics.forest import forest, stacked, visible_columns
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.report.disclosure import fewest_rows
from ahb.report.printed import WITHHELD, PrintedTable, Row
from ahb.report.safe_forest import SafeColumn, safe_columns
from ahb.storage.annotations import Annotations
from ahb.tables.reading.notes import counted
from ahb.wording.forest import chance_text, difference_test_text, matching_text, subgroup_label
from ahb.wording.text import column_label, gap_text

_TITLES = ("Units", "Effect", "95% interval", "Worst SMD")


def paper_forest(fit: Fit, annotations: Annotations, small_groups: bool) -> PrintedTable | None:
    """None if no column can be shown."""
    chosen = visible_columns(fit, annotations.forest)
    if small_groups:
        table = _printed(fit, annotations, forest(fit, chosen), [])
    else:
        table = forest_table(fit, annotations, safe_columns(fit, chosen))
    return table if table.rows else None


def forest_table(fit: Fit, annotations: Annotations, columns: Sequence[SafeColumn]) -> PrintedTable:
    shown = [each.table for each in columns if each.table is not None]
    groups = stacked(shown, len(annotations.forest))
    notes = list(_protection_notes(fit, columns, groups))
    if hidden := len(annotations.forest) - len(columns):
        notes.append(f"Left out: {counted(hidden, 'column')} that this copy of the run lacks.")
    return _printed(fit, annotations, groups, notes)


def _printed(
    fit: Fit, annotations: Annotations, groups: pd.DataFrame, notes: list[str]
) -> PrintedTable:
    rows, names = [], list(groups["column"].unique())
    for name in names:
        own, label = groups[groups["column"] == name], column_label(fit, name)
        rows.append(Row(f"{label}. {difference_test_text(own)}", ""))
        rows += [
            Row(label, subgroup_label(fit, name, each["group"]), _cells(fit, each), True)
            for each in own.to_dict("records")
        ]
    if names:
        chance = chance_text(len(annotations.forest), annotations.heterogeneity)
        notes = [chance, matching_text(fit, names), *notes]
    if groups["estimate"].isna().any():
        notes.append("There are only counts where an interval would mislead.")
    if (groups["worst_smd"] > WORST_GOOD_SMD).any():
        notes.append(
            f"Where the worst SMD is over {WORST_GOOD_SMD}, the group's units and their matches "
            "still differ on some covariate, so its effect leans more on the models."
        )
    titles = tuple(("", title) for title in _TITLES)
    return PrintedTable("Subgroups", "The effect in each", "Subgroup", titles, (*rows,), (*notes,))


def _cells(fit: Fit, group: dict[Any, Any]) -> tuple[str, ...]:
    show, units = fit.amounts, WITHHELD if pd.isna(group["units"]) else f"{group['units']:,.0f}"
    if pd.isna(group["estimate"]):
        return units, "Counts only", "", ""
    effect = show(group["estimate"], signed=True), show.interval(group["low"], group["high"])
    return units, *effect, gap_text(group["worst_smd"], as_bound=True)


def _protection_notes(
    fit: Fit, columns: Sequence[SafeColumn], groups: pd.DataFrame
) -> Iterator[str]:
    if pooled := [column_label(fit, each.name) for each in columns if each.is_pooled]:
        yield (
            f"For {', '.join(pooled)}, a group with fewer than {fewest_rows(fit)} units in an arm "
            "was pooled with another before the effects and the test were worked out."
        )
    if groups["group"].str.contains("≈").any():
        yield "≈ marks a round number in place of a cut point that only a few units have."
    if groups["units"].isna().any():
        yield "Counts are withheld where, with Table 1, they could reveal a small group."
    for each in columns:
        if each.left_out:
            yield f"{column_label(fit, each.name)} is left out, because {each.left_out}."
