"""Which terms of the balance table to show, where there is no room for all."""

import numpy as np
import pandas as pd

from ahb.diagnostics.verdict import LARGEST_VARIANCE_RATIO
from ahb.fit.findings import WORST_GOOD_SMD

USUAL_TERMS, MOST_TERMS = 30, 60
# KS has no usual limit. This one only decides which terms are kept.
_LIMITS = {"smd": WORST_GOOD_SMD, "variance_ratio": np.log(LARGEST_VARIANCE_RATIO), "ks": 0.1}


def telling_terms(
    balance: pd.DataFrame, statistic: str = "smd", most: int | None = None
) -> list[str]:
    """Those still out of balance, worst first, and then the rest by their widest gap.

    Matching takes most gaps to 0, so those after it alone would drop the main confounders.
    Without `most` there is room for all that were or are out of balance, up to `MOST_TERMS`.
    """
    gaps = balance[[f"{statistic}_before", f"{statistic}_after"]].astype(float)
    if statistic == "variance_ratio":
        gaps = gaps.dropna(how="all").clip(lower=1e-300).apply(np.log)
    before, after = gaps.abs().fillna(0).to_numpy().T
    widest, limit = np.maximum(before, after), _LIMITS[statistic]
    if most is None:
        most = int(np.clip((widest > limit).sum(), USUAL_TERMS, MOST_TERMS))
    order = np.lexsort((-widest, -after * (after > limit)))
    # Many small levels that stay out of balance must not crowd out the main confounders.
    main = np.argsort(-before, kind="stable")[: most // 3]
    is_main = np.isin(order, main[before[main] > limit])
    kept = order[is_main | (np.cumsum(~is_main) <= most - is_main.sum())]
    if statistic == "ks":  # matching does not take it to 0, so what is left gives the order
        kept = kept[np.lexsort((kept, -after[kept]))]
    return gaps.index[kept].tolist()
