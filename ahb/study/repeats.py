"""Rows that are copies of one unit, as a join or a file appended twice leaves them."""

import pandas as pd

from ahb.findings import Finding
from ahb.study.study import Study

_FEWEST_REPEATED = 10
_LEAST_SHARE = 0.1


def repeated_rows(study: Study) -> list[Finding]:
    """A finding, if many outcome values occur several times but only in identical rows.

    Distinct people who agree by chance do so at common values, such as 0, which others share.
    """
    content = pd.util.hash_pandas_object(pd.DataFrame(study.x).assign(t=study.t), index=False)
    by_outcome = content.groupby(study.outcome.values).agg(["size", "nunique"])
    sizes = by_outcome["size"][(by_outcome["size"] > 1) & (by_outcome["nunique"] == 1)]
    copies = int((sizes - 1).sum())
    if len(sizes) < _FEWEST_REPEATED or copies < _LEAST_SHARE * len(study):
        return []
    text = (
        f"At least {copies:,} of {len(study):,} rows repeat another row's treatment, covariates "
        "and outcome exactly. If they are the same units, as after a join, remove the copies: "
        "they make the interval too narrow."
    )
    return [Finding("data.repeated_rows", "problem", text)]
