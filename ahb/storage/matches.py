"""Each unit's matches as a table, and back. A cell's first row stands for all its rows."""

import numpy as np
import pandas as pd

from ahb.matching.closest import ClosestMatching, arm_cells
from ahb.study.study import Study


def pack_matches(closest: ClosestMatching, balanced: ClosestMatching) -> pd.DataFrame:
    pairs = closest.pairs
    return pd.DataFrame(
        {
            "row": pairs["unit"],
            "match": np.searchsorted(closest.cells, pairs["cell"]),
            "distance": pairs["distance"],
            "closest_weight": pairs["weight"],
            "balanced_weight": balanced.pairs["weight"],
        }
    )


def unpack_matches(study: Study, frame: pd.DataFrame) -> tuple[ClosestMatching, ClosestMatching]:
    """Before and after balancing."""
    cells, weights = arm_cells(study), frame[["closest_weight", "balanced_weight"]]
    if not (
        (frame >= 0).all(axis=None)
        and frame["row"].is_monotonic_increasing
        and (study.t[frame["row"]] != study.t[frame["match"]]).all()
        and np.allclose(weights.groupby(frame["row"]).sum(), 1)
    ):
        raise ValueError("its parts do not agree")
    columns = {"unit": frame["row"], "cell": cells[frame["match"]], "distance": frame["distance"]}
    closest, balanced = (
        ClosestMatching.of_pairs(
            study.t, study.sample_weights, cells, pd.DataFrame(columns | {"weight": weights[name]})
        )
        for name in weights
    )
    return closest, balanced
