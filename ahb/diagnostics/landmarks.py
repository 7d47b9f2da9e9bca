"""Where to start looking in a fit: telling units, and the covariates that matter."""

import numpy as np
import pandas as pd

from ahb.fit.fit import Fit
from ahb.memo import per_fit

_MOST_BOXES_RANKED = 5_000
_FEW_VALUES = 5


@per_fit
def typical_row(fit: Fit) -> int:
    """The focal unit with the median effect."""
    return landmarks(fit.units)["typical"]


def landmarks(units: pd.DataFrame) -> dict[str, int]:
    """Rows worth a look, among some lines of `Fit.units`.

    The worst matched is the one whose two predictions lie furthest from its group's means.
    """
    effects = units["cate"]
    mismatch = (units["f1"] - units["mean_f1_treated"]).abs()
    mismatch += (units["f0"] - units["mean_f0_control"]).abs()
    return {
        "typical": int(units.index[np.argsort(effects.to_numpy())[len(units) // 2]]),
        "largest": int(effects.idxmax()),
        "smallest": int(effects.idxmin()),
        "worst": int(mismatch.idxmax()),
    }


@per_fit
def most_constrained(fit: Fit) -> tuple[str, ...]:
    """The covariates, from the one whose conditions admit the fewest rows on average."""
    boxes = fit.boxes.found.take(slice(0, None, -(-len(fit.focal) // _MOST_BOXES_RANKED)))
    order = np.argsort(boxes.shares_admitted().mean(axis=0), kind="stable")
    return tuple(fit.study.names[k] for k in order)


@per_fit
def best_drawn(fit: Fit) -> tuple[str, ...]:
    """The same, but a quantity comes before a few levels, and those before a yes or no."""

    def coarseness(name: str) -> int:
        values = fit.study.values(name)[fit.focal[:: 1 + len(fit.focal) // _MOST_BOXES_RANKED]]
        distinct = len(np.unique(values[~np.isnan(values)]))
        is_category = fit.study.covariate(name).kind == "category"
        return (distinct <= 2) + (distinct <= _FEW_VALUES or is_category)

    return tuple(sorted(most_constrained(fit), key=coarseness))
