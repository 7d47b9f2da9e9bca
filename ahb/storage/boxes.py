"""Boxes as columns of values, which mean the same whatever the solvers' own layout, and back."""

from typing import Any

import numpy as np
import pandas as pd

from ahb.boxes.box_set import BoxSet, Conditions
from ahb.fit.distance import study_index
from ahb.study.study import Study


def pack_boxes(boxes: BoxSet, covariates: int) -> pd.DataFrame:
    columns: dict[str, np.ndarray | None] = {}
    for k in range(covariates):
        low, high, levels, missing = boxes.conditions(k)
        columns |= {f"{k} low": low, f"{k} high": high}
        columns |= {f"{k} level {level}": inside for level, inside in levels.items()}
        columns[f"{k} missing"] = missing
        columns[f"{k} restricted"] = boxes.restricted[:, k]
    return pd.DataFrame({name: values for name, values in columns.items() if values is not None})


def unpack_boxes(
    study: Study, frame: pd.DataFrame, units: pd.DataFrame, rows: pd.DataFrame
) -> BoxSet:
    """From the tables "boxes", "units" and "rows"."""
    wanted = np.union1d(units.index, np.flatnonzero(rows["unmatched"]))
    frame = frame.set_axis(units.index).reindex(wanted).astype(float)

    def column(name: str, flag: bool = False) -> Any:
        if name not in frame:
            return None
        return frame[name].to_numpy() == 1 if flag else frame[name].to_numpy()

    conditions = [
        Conditions(
            column(f"{k} low"),
            column(f"{k} high"),
            {j: column(f"{k} level {j}", flag=True) for j in range(len(covariate.levels))},
            column(f"{k} missing", flag=True),
        )
        for k, covariate in enumerate(study.covariates)
    ]
    solved = units[["gamma", "objective", "gap"]].reindex(wanted).fillna(np.inf)
    # Where a file does not say that no box can exist, that is undecided.
    if "no_box" in rows:
        solved.loc[rows["no_box"].to_numpy()[wanted], "gap"] = 0.0
    # In format 1 a box may restrict every covariate.
    names = [f"{k} restricted" for k in range(len(study.covariates))]
    restricted = frame.reindex(columns=names).to_numpy() != 0
    return BoxSet.from_conditions(
        study_index(study), wanted, conditions, restricted, *solved.to_numpy().T.copy()
    )
