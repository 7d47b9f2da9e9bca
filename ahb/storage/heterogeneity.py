"""Whether a stored test of differing effects makes sense, and belongs to its study."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ahb.diagnostics.results import Subgroup
from ahb.heterogeneity.records import HeterogeneityRecord, Split
from ahb.tables.covariate import Covariate

_FIRST_DATE, _LAST_DATE = (
    pd.Timestamp(day).as_unit("us").asm8.astype(float) for day in ("0001-01-01", "9999-12-31")
)


def check_heterogeneity(found: HeterogeneityRecord, covariates: Sequence[Covariate]) -> None:
    """Raises a ValueError that names the first part at fault."""
    by_name = {covariate.name: covariate for covariate in covariates}
    modifiers, segments, curves = found["modifiers"], found["segments"], found["targeting"]
    points = [*curves["higher"], *curves["lower"]] if curves else []
    shares = (
        found["p_value"],
        found["segments_p_value"],
        curves["p_value"] if curves else None,
        *(each[name] for each in modifiers for name in ("p_value", "p_beyond")),
        *(each["share"] for each in segments),
        *(each["share"] for each in points),
    )
    requirements = {
        "its covariates are not the study's": (
            sorted(each["covariate"] for each in modifiers) == sorted(by_name)
        ),
        "a trend is not -1, 0 or 1": all(abs(each["trend"]) <= 1 for each in modifiers),
        # A sum of weights can round to just over 1.
        "a p-value or a share is not between 0 and 1": all(0 <= (e or 0) < 1.001 for e in shares),
        "a segment has no condition, or one that the study cannot meet": all(
            each["splits"] and all(_fits(split, by_name) for split in each["splits"])
            for each in segments
        ),
        "a segment has neither an effect with its interval nor a reason": all(
            _is_whole(each["held_out"]) for each in segments
        ),
    }
    for fault, is_met in requirements.items():
        if not is_met:
            raise ValueError(f"attachments.heterogeneity: {fault}")


def _fits(split: Split, by_name: Mapping[str, Covariate]) -> bool:
    if (covariate := by_name.get(split["covariate"])) is None:
        return False
    cuts = [cut for cut in (split["over"], split["up_to"]) if cut is not None]
    if not all(0 <= level < len(covariate.levels) for level in split["levels"] or ()):
        return False
    if covariate.kind == "date":
        return all(_FIRST_DATE <= cut <= _LAST_DATE for cut in cuts)
    return covariate.kind == "number" or not cuts


def _is_whole(group: Subgroup) -> bool:
    numbers = (group["estimate"], group["se"], group["low"], group["high"])
    return all(each is None for each in numbers) if group["reason"] else None not in numbers
