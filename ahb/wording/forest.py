"""What the test of each column of a forest plot says, and how far to trust many such tests."""

from collections.abc import Sequence

import pandas as pd

from ahb.diagnostics.outcome_values import is_weighted
from ahb.fit.fit import Fit
from ahb.heterogeneity.records import LEVEL, HeterogeneityRecord, effects_differ
from ahb.wording.heterogeneity import p_text
from ahb.wording.segments import answer_of
from ahb.wording.text import column_list, group_label


def subgroup_label(fit: Fit, column: str, group: object) -> str:
    """The 0 and 1 of a covariate that is a question read as No and Yes."""
    is_coded = group in ("0", "1") and column in fit.study.names
    if is_coded and fit.study.covariate(column).kind == "number":
        return (answer_of(fit, column, float(str(group))) or str(group)).capitalize()
    return group_label(fit, column, group)


def difference_test_text(groups: pd.DataFrame) -> str:
    """For one column's rows of a forest."""
    p_value, adjusted = groups[["p_value", "p_adjusted"]].iloc[0]
    if pd.isna(p_value):
        is_alone = groups["estimate"].count() < 2
        return f"Not tested: {'under two groups have an effect' if is_alone else 'too little data'}"
    if p_value >= LEVEL:
        finding = "No clear difference"
    elif adjusted >= LEVEL:
        finding = "Could be chance, with this many columns"
    else:
        finding = "Differs by more than chance"
    among = ", without the groups that have only counts" * bool(groups["estimate"].isna().any())
    return f"{finding} ({p_text(p_value)}{among})"


def matching_text(fit: Fit, names: Sequence[str]) -> str:
    """How the subgroups of these columns got their matches."""
    others = [n for n in names if n not in (*fit.study.names, fit.study.roles.treatment)]
    sentences = []
    if len(others) < len(names) and fit.has_matches and fit.settings.adjust:
        mean = "weighted mean" if is_weighted(fit.outcome) else "mean"
        sentences.append(
            f"On a covariate, each effect is the {mean} of its units' differences, with no further "
            "balancing."
        )
    elif len(others) < len(names):
        sentences.append(
            "Each subgroup is weighted afresh, so these need not average to the overall effect."
        )
    if others:
        sentences.append(
            f"On a column that is not a covariate ({column_list(fit, others)}), matches come from "
            "inside each subgroup, and any unit without one there is left out. The effects hold "
            "only if the treatment cannot have changed that column."
        )
    return " ".join(sentences)


def chance_text(looked_at: int, found: HeterogeneityRecord | None = None) -> str:
    """`found` is the search over all covariates, whose answer may seem to be another."""
    text = (
        "Looking at many columns or cut points finds some differences by chance: about one test in "
        "20 has p < 0.05 where the effect is the same for all."
    )
    if looked_at > 1:
        text += (
            f' With {looked_at} columns, "more than chance" therefore needs p < '
            f"{LEVEL / looked_at:.2g}."
        )
    text += " Nothing allows for other columns or cut points that were tried."
    if found is not None and effects_differ(found):
        text += " A test of a few groups can miss a trend that the search of all covariates finds."
    elif found is not None:
        text += (
            " The search of all covariates found no clear sign that effects differ, so take a "
            "difference here only as a lead, unless its column was chosen beforehand."
        )
    return text
